/* Objects that the program reaches through pointers outside them, as an array whose lower bound is
 * not 0.  Such a pointer may lie in another object, so its address alone would mislead. */
#ifndef OFL_OFFSETS_H
#define OFL_OFFSETS_H

#include "memory/allocations.h"

/* `pointer`, or any address between it and the object that `origin` serves, may serve that too. */
void ofl_note_offset_pointer(uintptr_t origin, uintptr_t pointer);

struct ofl_offset_search { /* zeroed at first */
    int side;
    uintptr_t from;
};

/* Finds the next of the allocations that the pointer may serve from outside.  They count as loose.
 */
bool ofl_next_offset_allocation(uintptr_t pointer, struct ofl_offset_search *search,
                                struct ofl_allocation *allocation);

static inline bool ofl_may_be_offset(uintptr_t pointer)
{
    return ofl_next_offset_allocation(pointer, &(struct ofl_offset_search){0},
                                      &(struct ofl_allocation){0});
}

#endif
