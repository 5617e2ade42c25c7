/* What a region touches as a whole, and the checks that depend on it. */
#ifndef OFL_FOOTPRINT_H
#define OFL_FOOTPRINT_H

#include "plan/closure.h"

/* Appends the footprints of the iterations that the frame is evaluated for.  If `bounds` is not
 * null, it is the kernel arguments, and receives the device ranges that kernels check accesses
 * against. */
void ofl_add_footprint(struct ofl_frame *frame, const struct ofl_program *program, uint64_t *bounds,
                       ofl_footprints *footprints);

/* The smallest range that holds all that an access with a base expression may touch. */
struct ofl_range ofl_hull(const struct ofl_frame *frame, const struct offload_access *access);

/* The first check that fails, or null.  `program` may be null if there are no pointer nodes. */
const struct offload_check *ofl_failed_check(struct ofl_frame *frame,
                                             const struct ofl_program *program,
                                             struct offload_checks checks);

/* Whether the frame's values show that all of them hold, whatever memory there is. */
bool ofl_hold_by_values(const struct ofl_frame *frame, struct offload_checks checks);

#endif
