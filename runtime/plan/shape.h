/* The bytes that one access touches, as far as its expressions tell. */
#ifndef OFL_SHAPE_H
#define OFL_SHAPE_H

#include "coherence/coherence.h"
#include "plan/frame.h"

enum ofl_extent {
    OFL_NOWHERE,  /* the access is not reached */
    OFL_BOUNDED,  /* it stays within the footprint */
    OFL_UNBOUNDED /* it may be anywhere in the allocation around its base */
};

/* For the given base.  The range is empty unless the access is bounded. */
enum ofl_extent ofl_bounds(const struct ofl_frame *frame, const struct offload_access *access,
                           uintptr_t base, struct ofl_range *range);

/* The same, with the runs within the range.  The footprint gets its flags in any case.  A certain
 * access has OFL_FOOTPRINT_EXACT only if it writes and its runs are described exactly. */
enum ofl_extent ofl_shape(const struct ofl_frame *frame, const struct offload_access *access,
                          uintptr_t base, struct ofl_footprint *footprint);

/* Appends the readable memory that an access with a base expression may touch. */
void ofl_add_direct_footprints(const struct ofl_frame *frame, const struct offload_access *access,
                               ofl_footprints *footprints);

/* For an access through each pointer of a table: the pointers, as runs with a period.  False unless
 * they are known, and readable. */
bool ofl_find_table(const struct ofl_frame *frame, const struct offload_access *access,
                    struct ofl_footprint *table);

unsigned ofl_footprint_flags(unsigned access_flags);
unsigned ofl_footprint_flags_of_allocation(unsigned allocation_flags);

#endif
