/* The memory that a region reaches through pointers that it loads or passes on. */
#ifndef OFL_CLOSURE_H
#define OFL_CLOSURE_H

#include "coherence/coherence.h"
#include "plan/frame.h"
#include "plan/program.h"

struct ofl_closure {
    ofl_footprints footprints; /* neighbouring allocations are joined, to travel in one copy */
    ofl_ranges *by_node; /* the exact allocations, merged, for each of the region's own nodes */
    ofl_ranges by_callees[2]; /* those that called functions read [0] and write [1] */
    ofl_ranges scanned;       /* where the pointers were read */
    signed char *apart;       /* for each pair of those nodes: 1 or -1, once it has been asked */
    int node_count;
    size_t steps; /* pointers followed */
};

/* Follows the pointers, or reuses what an earlier launch found if none of them can have changed.
 * The result lasts until this thread's next call with another frame. */
const struct ofl_closure *ofl_closure_of(struct ofl_frame *frame,
                                         const struct ofl_program *program);

/* Whether two of the region's nodes share no allocation. */
bool ofl_nodes_are_apart(const struct ofl_closure *closure, int a, int b);

/* Gives the frame its closure, unless that means following more than `most_steps` pointers.
 * Returns the number met. */
size_t ofl_try_closure(struct ofl_frame *frame, const struct ofl_program *program,
                       size_t most_steps);

/* Gives the frame another summary of the same loop. */
void ofl_replace_summary(struct ofl_frame *frame, const struct offload_summary *summary);

/* Records that the device has run the frame's region with these footprints.  Its closure allows for
 * every pointer that the region stores, so unlike other closures it stays good. */
void ofl_commit_region(struct ofl_frame *frame, const struct ofl_program *program,
                       const ofl_footprints *footprints);

#endif
