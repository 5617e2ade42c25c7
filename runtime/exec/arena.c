/* All threads of a launch have arenas at once, so the larger those are, the fewer threads it has.
 */
#include "exec/arena.h"

#define MOST_IN_ALL (8192 * OFL_MIB)

enum {
    FIRST_BYTES = 1024,
    GROWTH = 4,         /* each try costs a run */
    MOST_BLOCKS = 1024, /* half as many threads as these hold keep a large GPU busy */
    LINE = 128
};

uint64_t ofl_arena_bytes(const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    int64_t largest =
        region->arena == OFFLOAD_NONE ? 0 : ofl_value(&run->frame, (int)region->arena).hi;
    if (!region->allocates && largest <= OFFLOAD_LARGEST_VLA)
        return 0;
    uint64_t bytes = ofl_max(run->state->arena_bytes, FIRST_BYTES + (largest > 0 ? largest : 0));
    return (ofl_divide_up(bytes, LINE) | 1) *
           LINE; /* an odd stride spreads over the caches' sets */
}

uint64_t ofl_blocks_with_arenas(const struct ofl_device *device, uint64_t bytes)
{
    return ofl_min(ofl_min(MOST_IN_ALL, device->memory / 2) / bytes / OFFLOAD_BLOCK_THREADS,
                   MOST_BLOCKS);
}

void ofl_grow_arenas(const struct ofl_run *run, uint64_t needed)
{
    run->state->arena_bytes = ofl_min(ofl_max(GROWTH * ofl_arena_bytes(run), needed), MOST_IN_ALL);
}
