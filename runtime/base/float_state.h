/* The runtime's own arithmetic must raise none of the program's exception flags, and spring none of
 * its traps.  It uses SSE only, so MXCSR is all the state that matters. */
#ifndef OFL_FLOAT_STATE_H
#define OFL_FLOAT_STATE_H

#include <stdbool.h>

enum { OFL_EXCEPTION_MASKS = 0x1f80 };

static inline bool ofl_has_traps(unsigned state)
{
    return ~state & OFL_EXCEPTION_MASKS;
}

/* No traps, rounding to nearest, and subnormal numbers. */
static inline bool ofl_has_default_float_mode(void)
{
    enum { FLAGS = 0x3f };
    return (__builtin_ia32_stmxcsr() & ~FLAGS) == OFL_EXCEPTION_MASKS;
}

/* Returns the program's state. */
static inline unsigned ofl_mask_traps(void)
{
    unsigned state = __builtin_ia32_stmxcsr();
    if (ofl_has_traps(state))
        __builtin_ia32_ldmxcsr(state | OFL_EXCEPTION_MASKS);
    return state;
}

static inline void ofl_restore_float_state(unsigned state)
{
    if (__builtin_ia32_stmxcsr() != state)
        __builtin_ia32_ldmxcsr(state);
}

#endif
