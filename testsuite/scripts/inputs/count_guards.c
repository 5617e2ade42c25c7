/* Counts the calls that guards make, by the linker's --wrap.  It is built without the plugin. */
#include "offload_guard_abi.h"

_Thread_local long calls; /* away from the resident globals */

#define COUNTED(result, name, parameters, arguments)        \
    result __real_offload_v2_##name parameters;             \
    result __wrap_offload_v2_##name parameters              \
    {                                                       \
        calls++;                                            \
        RETURN_##result __real_offload_v2_##name arguments; \
    }
#define RETURN_void
#define RETURN_int return

COUNTED(void, touch, (const void *address, size_t size, unsigned flags, const char *site),
        (address, size, flags, site))
COUNTED(void, release_block, (void *block, int keep, const char *site), (block, keep, site))
COUNTED(int, prepare, (struct offload_loops * loops, int number, const uint64_t *slots),
        (loops, number, slots))
