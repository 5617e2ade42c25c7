/* For each such object, one of its addresses is kept with the distance of its farthest pointer.
 * Nothing is forgotten: an object that takes a dead one's place is at worst moved for nothing. */
#include "memory/offsets.h"

#include <limits.h>
#include <pthread.h>

#include "base/lock.h"
#include "base/map.h"
#include "memory/heap.h"

enum { BEFORE, AFTER, SIDES };
enum { STEP = 8 }; /* the bytes in which distances are counted */

OFL_DEFINE_LOCK(lock); /* guards changes to both */
static struct ofl_map anchors[SIDES] = {{.keep_apart = true}, {.keep_apart = true}};
static atomic_size_t farthest[SIDES];

/* The bounds of a loose allocation change, so its anchor is the address that is known to be in use.
 */
static void note(struct ofl_allocation allocation, uintptr_t inside, uintptr_t pointer)
{
    if (allocation.range.lo <= pointer && pointer <= allocation.range.hi)
        return;
    int side = pointer < allocation.range.lo ? BEFORE : AFTER;
    uintptr_t anchor = allocation.flags & OFL_ALLOCATION_LOOSE ? inside
                       : side == BEFORE                        ? allocation.range.lo
                                                               : allocation.range.hi - 1;
    size_t distance = side == BEFORE ? anchor - pointer : pointer - anchor;
    size_t steps = ofl_min(ofl_divide_up(distance, STEP), UINT_MAX);
    struct ofl_range place = {anchor, anchor + 1}, rest = place;
    struct ofl_span known;
    take_lock();
    ofl_map_take(&anchors[side], &rest, &known);
    if (steps > known.value)
        ofl_map_set(&anchors[side], place, steps);
    farthest[side] = ofl_max(farthest[side], steps * STEP);
    drop_lock();
}

void ofl_note_offset_pointer(uintptr_t origin, uintptr_t pointer)
{
    struct ofl_allocation allocation;
    if (pointer >= OFL_ADDRESS_END)
        return;
    /* Most such pointers are cursors, and most programs have no other kind. */
    if (!farthest[BEFORE] && !farthest[AFTER] && ofl_heap_block(origin, &allocation.range) &&
        allocation.range.lo <= pointer && pointer <= allocation.range.hi)
        return;
    if (ofl_allocation_at(origin, &allocation))
        note(allocation, origin, pointer);
    for (struct ofl_offset_search search = {0};
         ofl_next_offset_allocation(origin, &search, &allocation);)
        note(allocation, allocation.range.lo, pointer);
}

/* On one side.  Returns 0 if there is no other. */
static uintptr_t next_anchor(uintptr_t pointer, struct ofl_offset_search *search)
{
    size_t reach = farthest[search->side];
    if (!reach || pointer >= OFL_ADDRESS_END)
        return 0;
    struct ofl_range near = search->side == BEFORE
                                ? (struct ofl_range){pointer + 1, pointer + reach + 1}
                                : (struct ofl_range){pointer - ofl_min(pointer, reach), pointer};
    uintptr_t found = 0;
    take_lock();
    for (struct ofl_span span;
         !found && ofl_map_next(&anchors[search->side], ofl_max(search->from, near.lo), &span) &&
         span.range.lo < near.hi;) {
        search->from = span.range.hi;
        if (ofl_max(span.range.lo, pointer) - ofl_min(span.range.lo, pointer) <=
            (size_t)span.value * STEP)
            found = span.range.lo;
    }
    drop_lock();
    return found;
}

bool ofl_next_offset_allocation(uintptr_t pointer, struct ofl_offset_search *search,
                                struct ofl_allocation *allocation)
{
    for (; search->side < SIDES; *search = (struct ofl_offset_search){search->side + 1, 0})
        for (uintptr_t anchor; (anchor = next_anchor(pointer, search));)
            if (ofl_allocation_at(anchor, allocation) &&
                (pointer < allocation->range.lo || pointer >= allocation->range.hi)) {
                allocation->flags |= OFL_ALLOCATION_LOOSE;
                return true;
            }
    return false;
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}
