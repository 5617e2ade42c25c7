/* Finds allocations by asking each kind of memory in turn, cheapest first. */
#include "memory/allocations.h"

#include "memory/files.h"
#include "memory/heap.h"
#include "memory/mappings.h"
#include "memory/offsets.h"
#include "memory/stack.h"

/* How far before its block a pointer may be, as for an array indexed from 1. */
enum { SLACK = 16 };

static bool object_at(uintptr_t address, struct ofl_allocation *allocation)
{
    allocation->flags = 0;
    return ofl_stack_allocation(address, allocation) ||
           ofl_heap_block(address, &allocation->range) ||
           ofl_global_at(address, &allocation->range);
}

bool ofl_allocation_at(uintptr_t address, struct ofl_allocation *allocation)
{
    if (address < OFL_PAGE || address >= OFL_ADDRESS_END)
        return false;
    if (object_at(address, allocation))
        return true;
    /* Between the blocks of the C library's main heap lie only headers and free memory. */
    if (ofl_heap_is_tracked_at(address))
        return false;
    struct ofl_range rest = {address, address + 1};
    if (!ofl_next_mapping(rest, allocation) || ofl_own_pages_start_at(allocation->range.lo))
        return false;
    allocation->range = ofl_intersect(allocation->range, ofl_heap_gap(address));
    return !ofl_is_empty(allocation->range);
}

struct ofl_range ofl_object_ending_at(uintptr_t address)
{
    struct ofl_allocation allocation;
    bool ends = object_at(address - 1, &allocation) && !(allocation.flags & OFL_ALLOCATION_LOOSE) &&
                allocation.range.hi == address;
    return ends ? allocation.range : (struct ofl_range){0, 0};
}

int ofl_allocations_around(uintptr_t pointer, bool backward, struct ofl_allocation allocations[3])
{
    if (pointer < OFL_PAGE || pointer >= OFL_ADDRESS_END)
        return 0;
    int count = ofl_allocation_at(pointer, &allocations[0]);
    bool known = count && !(allocations[0].flags & OFL_ALLOCATION_LOOSE);
    if ((!known || backward) && !(count && allocations[0].range.lo < pointer))
        count += ofl_allocation_at(pointer - 1, &allocations[count]);
    if (known && count == 2) /* it is probably someone else's, such as a signal handler's flag */
        allocations[1].flags |= OFL_ALLOCATION_LOOSE;
    if (!known && object_at(pointer + SLACK, &allocations[count]) &&
        allocations[count].range.lo > pointer)
        count++;
    if (known && ofl_may_be_offset(pointer)) /* it may be a bystander */
        allocations[0].flags |= OFL_ALLOCATION_LOOSE;
    return count;
}

bool ofl_take_readable(struct ofl_range *rest, struct ofl_allocation *part)
{
    if (ofl_is_empty(*rest))
        return false;
    if (object_at(rest->lo, part)) {
        /* The rest of an object's last page is readable too. */
        if (rest->hi > part->range.hi && !(part->flags & OFL_ALLOCATION_LOOSE) &&
            rest->hi <= ofl_widen(part->range, OFL_PAGE).hi && !ofl_is_on_stack(rest->lo))
            *part = (struct ofl_allocation){*rest, OFL_ALLOCATION_LOOSE};
    } else if (object_at(ofl_min(rest->lo | (OFL_PAGE - 1), rest->hi - 1), part) &&
               !ofl_is_on_stack(part->range.lo)) {
        /* And so is the start of its first. */
        *part = (struct ofl_allocation){{rest->lo, part->range.lo}, OFL_ALLOCATION_LOOSE};
    } else {
        ofl_mappings_changed(); /* the heap grows and shrinks unannounced */
        if (!ofl_next_mapping(*rest, part))
            return false;
    }
    part->range = ofl_intersect(part->range, *rest);
    rest->lo = part->range.hi;
    return true;
}
