/* Allocation units: the heap block, global, stack object or mapping around an address. */
#ifndef OFL_UNITS_H
#define OFL_UNITS_H

#include "base/range.h"

enum ofl_unit_flags {
    OFL_UNIT_LOOSE = 1,    /* the true object is not known: the range holds others too */
    OFL_UNIT_TRANSIENT = 2 /* it can change with no guard, so it must not stay on the device */
};

struct ofl_unit {
    struct ofl_range range;
    unsigned flags;
};

/* The unit that holds the address.  The runtime's own blocks and buffers are in none. */
bool ofl_unit_at(uintptr_t address, struct ofl_unit *unit);

/* Empty if there is none.  A pointer to one object's start may also be one past another's end. */
struct ofl_range ofl_object_ending_at(uintptr_t address);

/* The units that a pointer may be used to reach: the one that holds it, and those that it is just
 * outside when it is in no known object, or when it is used `backward`.  Returns their number. */
int ofl_units_around(uintptr_t pointer, bool backward, struct ofl_unit units[3]);

/* Takes the next readable part from the front of `rest`, whatever it holds. */
bool ofl_take_readable(struct ofl_range *rest, struct ofl_unit *part);

#endif
