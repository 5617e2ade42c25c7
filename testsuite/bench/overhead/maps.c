/* A program of the project's own sources for `ratios` to time: range maps, which are balanced
 * trees. */
#include "overhead.h"

#include <stdint.h>

#include "base/map.h"

enum { RANGES = 1 << 12, STEPS = 1 << 15 };

static KERNEL void use_map(void)
{
    struct ofl_map map = {0};
    struct ofl_span span;
    uint32_t state = 1;
    for (unsigned step = 0; step < STEPS; step++) {
        state = state * 1664525 + 1013904223;
        uintptr_t at = 64 * (uintptr_t)((state >> 12) % RANGES);
        if (step % 4 == 0 || !ofl_map_next(&map, at, &span))
            ofl_map_set(&map, (struct ofl_range){at, at + 1 + step % 100}, step % 5);
    }
    ofl_map_clear(&map);
}

static void measure(const char *state)
{
    MEASURE("maps", state, use_map());
}

int main(void)
{
    in_each_state(measure);
    return 0;
}
