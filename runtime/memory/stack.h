/* The arrays on this thread's stack, as guarded functions announce them. */
#ifndef OFL_STACK_H
#define OFL_STACK_H

#include "memory/allocations.h"

/* Whether this thread may be on another stack than its own, as in a coroutine.  Lives there do not
 * nest, so its objects are not announced, and no data stays on the device.  A thread that has made
 * a coroutine's stack of a local array can no longer tell. */
bool ofl_is_on_foreign_stack(void);

struct ofl_frames {
    ofl_ranges objects;
    struct ofl_range stack; /* this thread's own, once it has an object and hosts no coroutine */
    bool hosts_coroutine;   /* whose stack lies within this thread's own */
};

extern _Thread_local struct ofl_frames *ofl_own_frames; /* null until it is first needed */

/* The objects, if a quick test shows that the address is on no foreign stack; or else null. */
static inline ofl_ranges *ofl_objects_beside(const void *address)
{
    struct ofl_frames *own = ofl_own_frames;
    return own && (uintptr_t)address - own->stack.lo < ofl_size(own->stack) ? &own->objects : NULL;
}

void ofl_stack_enter(struct ofl_range object);
size_t ofl_stack_depth(void);

/* Removes and returns the youngest object. */
struct ofl_range ofl_stack_leave(void);
/* The depth without the objects that lie below this frame. */
size_t ofl_stack_depth_at(const void *frame);

/* About how many bytes are left for calls on the stack that this thread is on. */
size_t ofl_stack_room(void);

/* Whether the address is in the live part of the stack that this thread is on. */
bool ofl_is_on_stack(uintptr_t address);

/* The object at such an address, or else the space between the known objects around it. */
bool ofl_stack_allocation(uintptr_t address, struct ofl_allocation *allocation);

#endif
