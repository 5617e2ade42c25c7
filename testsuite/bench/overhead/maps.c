/* A program of the project's own sources for `ratios` to time: range maps, which are balanced
 * trees. */
#include "overhead.h"

#include <stdint.h>

#include "base/map.h"
#include "offload_guard_abi.h"

enum { RANGES = 1 << 12, STEPS = 1 << 15 };

/* It keeps its nodes, since the mprotect of a new slab would bring all data home. */
static struct ofl_map map;

static KERNEL void use_map(void)
{
    struct ofl_span span;
    uint32_t state = 1;
    for (unsigned step = 0; step < STEPS; step++) {
        state = state * 1664525 + 1013904223;
        uintptr_t at = 64 * (uintptr_t)((state >> 12) % RANGES);
        if (step % 4 == 0 || !ofl_map_next(&map, at, &span))
            ofl_map_set(&map, (struct ofl_range){at, at + 1 + step % 100}, step % 5);
    }
    ofl_map_set(&map, (struct ofl_range){0, OFL_ADDRESS_END}, 0);
}

static KERNEL bool has_resident_data(void)
{
#ifdef __OFFLOAD__
    return offload_v2_resident;
#else
    return false;
#endif
}

static void measure(const char *state)
{
    bool had_resident_data = has_resident_data();
    MEASURE("maps", state, use_map());
    if (had_resident_data && !has_resident_data()) {
        fprintf(stderr, "maps: the other data came home, so the timing is void\n");
        exit(1);
    }
}

int main(void)
{
    in_each_state(measure);
    return 0;
}
