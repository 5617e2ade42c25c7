/* Between the trampolines and the rest of the runtime. */
#ifndef OFL_TRAMPOLINES_H
#define OFL_TRAMPOLINES_H

#include "entry/export.h"

#include <stdbool.h>

/* The registers that tell what a guard stands before. */
struct ofl_guarded {
    const void *address;
    uint64_t rcx, rdx;
    const char *return_address;
};

typedef struct offload_guard ofl_guard __attribute__((aligned(1)));

static inline const ofl_guard *ofl_guard_of(const struct ofl_guarded *guarded)
{
    enum { OPCODE_BYTES = 2 };
    return (const ofl_guard *)(guarded->return_address + OPCODE_BYTES);
}

static inline size_t ofl_guarded_size(const struct ofl_guarded *guarded)
{
    const ofl_guard *guard = ofl_guard_of(guarded);
    return (guard->last_byte + 1U) * (guard->kind == OFFLOAD_GUARD_REPEATED ? guarded->rcx
                                      : guard->kind == OFFLOAD_GUARD_BLOCK  ? guarded->rdx
                                                                            : 1);
}

/* Only assembly code calls these. */
size_t ofl_saved_state_size(void);
bool ofl_guard_is_idle(const struct ofl_guarded *guarded);
__attribute__((used)) void ofl_serve_guard(const struct ofl_guarded *guarded);

#endif
