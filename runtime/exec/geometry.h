/* How a launch spreads its points over blocks and threads.  offload_launch.h has the terms.
 *
 * It depends on nothing but the size of the whole run.  So a reduction combines along the same tree
 * on every GPU, and however the run is cut into chunks, if those start on multiples of `alignment`.
 */
#ifndef OFL_GEOMETRY_H
#define OFL_GEOMETRY_H

#include <stdint.h>

struct ofl_extent_of_run {
    uint64_t trips, width;
    uint64_t lane_trips; /* of the loops that lanes can share; 0 if there are none */
    unsigned flags;      /* the version's */
    int result_words;
    uint64_t most_blocks;    /* or 0 */
    uint64_t tile;           /* the version's */
    uint64_t shared_scratch; /* the bytes of shared memory that a team takes */
    unsigned call_lanes;     /* of the one function that a point calls, or 0 */
};

struct ofl_geometry {
    uint64_t group_rows, block_points, alignment;
    unsigned lanes, slices;
    unsigned surplus; /* blocks that are launched for each that has work */
};

struct ofl_geometry ofl_choose_geometry(struct ofl_extent_of_run extent);

#endif
