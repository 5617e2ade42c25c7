/* Chooses a launch's geometry. */
#include "run/geometry.h"

#include "coherence/space.h"

enum {
    WARP = 32,
    FULL_GPU = 1 << 18,         /* threads that fill a large GPU */
    TRIPS_PER_LANE = 4,         /* fewer, and combining the lanes costs more than sharing saves */
    TRIPS_PER_LANE_IF_FULL = 8, /* the same, when sharing only serves to coalesce */
    POINTS_PER_THREAD = 4,      /* spreads the cost of a thread's start, once the GPU is full */
    REDUCING_BLOCKS = 4096      /* the last block combines this many partial results alone */
};

static unsigned choose_lanes(struct ofl_extent_of_run extent)
{
    uint64_t points = extent.trips * extent.width, useful = extent.lane_trips / TRIPS_PER_LANE;
    unsigned lanes = 1;
    while (lanes < WARP && 2 * lanes <= useful &&
           (points * lanes < FULL_GPU ||
            (extent.lanes_coalesce && 2 * lanes <= extent.lane_trips / TRIPS_PER_LANE_IF_FULL)))
        lanes *= 2;
    bool whole_block =
        lanes == WARP && useful >= OFFLOAD_BLOCK_THREADS / 2 && points * WARP < FULL_GPU;
    return whole_block ? OFFLOAD_BLOCK_THREADS : lanes;
}

struct ofl_geometry ofl_choose_geometry(struct ofl_extent_of_run extent)
{
    struct ofl_geometry geometry = {.lanes = choose_lanes(extent)};
    uint64_t points = extent.trips * extent.width, teams = OFFLOAD_BLOCK_THREADS / geometry.lanes;
    uint64_t rounds = geometry.lanes > 1 ? 1 : ofl_min(POINTS_PER_THREAD, 1 + points / FULL_GPU);
    uint64_t most_blocks = INT32_MAX;
    if (extent.result_words)
        most_blocks =
            ofl_min(REDUCING_BLOCKS, OFL_PARTIAL_BYTES / sizeof(uint64_t) / extent.result_words);

    /* Rounding up the blocks of each group at most doubles their number. */
    geometry.block_points =
        teams * ofl_max(rounds, ofl_divide_up(points, teams * (most_blocks / 2)));
    if (extent.result_words) /* a group is about one block, or one row of several */
        geometry.group_rows = ofl_divide_up(geometry.block_points, extent.width);
    else
        geometry.group_rows = extent.trips;
    if (extent.result_words && geometry.group_rows > 1)
        geometry.block_points = geometry.group_rows * extent.width;
    geometry.blocks_per_group =
        ofl_divide_up(geometry.group_rows * extent.width, geometry.block_points);
    return geometry;
}
