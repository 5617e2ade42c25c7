/* Chooses a launch's geometry. */
#include "exec/geometry.h"

#include "coherence/space.h"
#include "offload_abi.h"

enum {
    WARP = 32,
    FULL_GPU = 1 << 18,         /* threads that fill a large GPU */
    TRIPS_PER_LANE = 4,         /* fewer, and combining the lanes costs more than sharing saves */
    TRIPS_PER_LANE_IF_FULL = 8, /* the same, when sharing only serves to coalesce */
    TRIPS_PER_SLICE = 32,  /* the same for a lane when blocks share, and combine through memory */
    POINTS_PER_THREAD = 4, /* spreads the cost of its start, and lets it load ahead */
    SPREAD_BLOCKS = 256,   /* about two for each processor */
    FEWEST_ACTIVE = 4,     /* threads in a block, whose loads fill one sector */
    LASTING_BLOCKS = 4096, /* at most, if each ends by handing over results or histograms */
    /* A kernel takes tiles in turn if blocks are short, and surplus blocks end at once.  Tiles at
     * an edge hold fewer points, so it gets this many blocks for each full tile. */
    BLOCKS_PER_TILE = 2,
    FEWEST_TILES = 192 /* with fewer, smaller ones keep a large GPU busier */
};

static unsigned choose_lanes(struct ofl_extent_of_run extent)
{
    uint64_t points = extent.trips * extent.width, useful = extent.lane_trips / TRIPS_PER_LANE;
    uint64_t coalescing =
        extent.flags & OFFLOAD_LANES_COALESCE ? extent.lane_trips / TRIPS_PER_LANE_IF_FULL : 0;
    unsigned lanes = 1;
    if (extent.call_lanes) { /* which never wait for each other */
        while (2 * lanes <= ofl_min(extent.call_lanes, OFFLOAD_BLOCK_THREADS))
            lanes *= 2;
        return lanes;
    }
    while (lanes < WARP && 2 * lanes <= useful &&
           (points * lanes < FULL_GPU || 2 * lanes <= coalescing))
        lanes *= 2;
    while (OFFLOAD_BLOCK_THREADS / lanes * extent.shared_scratch > OFFLOAD_SHARED_SCRATCH)
        lanes *= 2;
    bool whole_block = lanes > WARP || (lanes == WARP && useful >= OFFLOAD_BLOCK_THREADS / 2 &&
                                        points * WARP < FULL_GPU);
    return whole_block ? OFFLOAD_BLOCK_THREADS : lanes;
}

/* Here adjacent threads have adjacent points, and a warp is kept so if there are points enough. */
static unsigned choose_lanes_across(struct ofl_extent_of_run extent)
{
    uint64_t points = extent.trips * extent.width, lanes = 1;
    while (2 * lanes <= extent.lane_trips / TRIPS_PER_LANE && points * lanes < FULL_GPU &&
           OFFLOAD_BLOCK_THREADS / (2 * lanes) >= ofl_min(points, WARP))
        lanes *= 2;
    return lanes;
}

static struct ofl_geometry for_inner_reduction(struct ofl_extent_of_run extent)
{
    unsigned lanes =
        extent.flags & OFFLOAD_LANES_COALESCE ? choose_lanes(extent) : choose_lanes_across(extent);
    uint64_t teams = OFFLOAD_BLOCK_THREADS / lanes, slices = 1;
    uint64_t groups = ofl_divide_up(extent.trips * extent.width, teams);
    while (groups * slices <= OFFLOAD_MAX_SLICED_GROUPS &&
           2 * slices * lanes * TRIPS_PER_SLICE <= extent.lane_trips &&
           2 * slices * groups * teams * OFFLOAD_MAX_SUMS_BYTES <= OFL_PARTIAL_BYTES)
        slices *= 2;
    return (struct ofl_geometry){extent.trips, teams, 1, lanes, slices, 1};
}

/* The kernel has tiles of three sides, and tells from block_points which is meant. */
static struct ofl_geometry for_tiles(struct ofl_extent_of_run extent)
{
    uint64_t side = OFFLOAD_TILE;
    while (side > OFFLOAD_TILE / 4 && extent.trips * extent.width < FEWEST_TILES * side * side)
        side /= 2;
    return (struct ofl_geometry){
        .group_rows = extent.trips,
        .block_points = side * side / BLOCKS_PER_TILE,
        .alignment = extent.flags & OFFLOAD_TILES_SPAN_ITERATIONS ? side : 1,
        .lanes = 1,
        .slices = 1,
        .surplus = BLOCKS_PER_TILE,
    };
}

static struct ofl_geometry for_points(struct ofl_extent_of_run extent)
{
    struct ofl_geometry geometry = {extent.trips, 0, 1, choose_lanes(extent), 1, 1};
    uint64_t points = extent.trips * extent.width, most_blocks = INT32_MAX;
    uint64_t at_once = OFFLOAD_BLOCK_THREADS / geometry.lanes;
    if ((extent.flags & OFFLOAD_SHORT_POINTS) && points >= FULL_GPU)
        at_once *= POINTS_PER_THREAD;
    /* A few long points are spread over all the processors, with a warp or less in each block. */
    while (!(extent.flags & (OFFLOAD_SHORT_POINTS | OFFLOAD_GROUPS | OFFLOAD_WAVES)) &&
           at_once * geometry.lanes > FEWEST_ACTIVE && at_once > 1 &&
           points < at_once * SPREAD_BLOCKS)
        at_once /= 2;
    if (extent.result_words)
        most_blocks =
            ofl_min(LASTING_BLOCKS, OFL_PARTIAL_BYTES / sizeof(uint64_t) / extent.result_words);
    else if (extent.flags & OFFLOAD_BLOCK_ARRAY_REDUCTIONS)
        most_blocks = LASTING_BLOCKS;
    if (extent.most_blocks)
        most_blocks = ofl_min(most_blocks, ofl_max(extent.most_blocks, 2));

    /* Rounding up the blocks of each group at most doubles their number. */
    geometry.block_points = at_once * ofl_divide_up(points, at_once * (most_blocks / 2));
    if (!extent.result_words)
        return geometry;
    /* A group is about one block, or one row of several. */
    geometry.alignment = geometry.group_rows = ofl_divide_up(geometry.block_points, extent.width);
    if (geometry.group_rows > 1)
        geometry.block_points = geometry.group_rows * extent.width;
    return geometry;
}

struct ofl_geometry ofl_choose_geometry(struct ofl_extent_of_run extent)
{
    if (extent.tile)
        return (struct ofl_geometry){extent.trips, extent.tile, extent.trips, 1, 1, 1};
    return extent.flags & OFFLOAD_TILES             ? for_tiles(extent)
           : extent.flags & OFFLOAD_INNER_REDUCTION ? for_inner_reduction(extent)
                                                    : for_points(extent);
}
