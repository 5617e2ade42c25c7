/* All threads of a launch have arenas at once, so the larger those are, the fewer threads it has.
 */
#include "exec/arena.h"

#define MOST_IN_ALL (8192 * OFL_MIB)

enum {
    FIRST_BYTES = 1024,
    GROWTH = 4,         /* each try costs a run */
    MOST_BLOCKS = 1024, /* half as many threads as these hold keep a large GPU busy */
    LINE = 128,
    SCRATCH_UNIT = 16
};

/* An odd stride spreads over the caches' sets, and over the banks of shared memory. */
static uint64_t stride_for(uint64_t bytes, uint64_t unit)
{
    return (ofl_divide_up(bytes, unit) | 1) * unit;
}

uint64_t ofl_scratch_bytes(const struct ofl_run *run)
{
    int64_t bytes = run->version ? ofl_value(&run->frame, run->version->scratch).hi : 0;
    return bytes > 0 ? stride_for(bytes, SCRATCH_UNIT) : 0;
}

uint64_t ofl_arena_bytes(const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    uint64_t scratch = ofl_scratch_bytes(run);
    if (scratch)
        return scratch > OFFLOAD_SHARED_SCRATCH ? stride_for(scratch, LINE) : 0;
    int64_t largest =
        region->arena == OFFLOAD_NONE ? 0 : ofl_value(&run->frame, (int)region->arena).hi;
    if (!region->allocates && largest <= OFFLOAD_LARGEST_VLA)
        return 0;
    return stride_for(ofl_max(run->state->arena_bytes, FIRST_BYTES + (largest > 0 ? largest : 0)),
                      LINE);
}

uint64_t ofl_blocks_with_arenas(const struct ofl_device *device, uint64_t bytes, unsigned lanes)
{
    return ofl_min(ofl_min(MOST_IN_ALL, device->memory / 2) / bytes /
                       (OFFLOAD_BLOCK_THREADS / lanes),
                   MOST_BLOCKS);
}

void ofl_grow_arenas(const struct ofl_run *run, uint64_t needed)
{
    run->state->arena_bytes = ofl_min(ofl_max(GROWTH * ofl_arena_bytes(run), needed), MOST_IN_ALL);
}
