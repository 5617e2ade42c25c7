/* Allocations: the heap block, global, stack object or mapping around an address. */
#ifndef OFL_ALLOCATIONS_H
#define OFL_ALLOCATIONS_H

#include "base/range.h"

enum ofl_allocation_flags {
    OFL_ALLOCATION_LOOSE = 1, /* the true object is not known: the range holds others too */
    OFL_ALLOCATION_TRANSIENT =
        2 /* it can change with no guard, so it must not stay on the device */
};

struct ofl_allocation {
    struct ofl_range range;
    unsigned flags;
};

/* The allocation that holds the address.  The runtime's own blocks and buffers are in none. */
bool ofl_allocation_at(uintptr_t address, struct ofl_allocation *allocation);

/* Empty if there is none.  A pointer to one object's start may also be one past another's end. */
struct ofl_range ofl_object_ending_at(uintptr_t address);

/* The allocations that a pointer may be used to reach: the one that holds it, and those that it is
 * just outside when it is in no known object, or when it is used `backward`.  Returns their number.
 */
int ofl_allocations_around(uintptr_t pointer, bool backward, struct ofl_allocation allocations[3]);

/* Takes the next readable part from the front of `rest`, whatever it holds. */
bool ofl_take_readable(struct ofl_range *rest, struct ofl_allocation *part);

#endif
