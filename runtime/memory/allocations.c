/* Finds units by asking each kind of memory in turn, cheapest first. */
#include "memory/allocations.h"

#include "memory/files.h"
#include "memory/heap.h"
#include "memory/mappings.h"
#include "memory/offsets.h"
#include "memory/stack.h"

/* How far before its block a pointer may be, as for an array indexed from 1. */
enum { SLACK = 16 };

static bool object_at(uintptr_t address, struct ofl_unit *unit)
{
    unit->flags = 0;
    return ofl_stack_unit(address, unit) || ofl_heap_block(address, &unit->range) ||
           ofl_global_at(address, &unit->range);
}

bool ofl_unit_at(uintptr_t address, struct ofl_unit *unit)
{
    if (address < OFL_PAGE || address >= OFL_ADDRESS_END)
        return false;
    if (object_at(address, unit))
        return true;
    /* Between the blocks of the C library's main heap lie only headers and free memory. */
    if (ofl_heap_is_tracked_at(address))
        return false;
    struct ofl_range rest = {address, address + 1};
    if (!ofl_next_mapping(rest, unit) || ofl_own_pages_start_at(unit->range.lo))
        return false;
    unit->range = ofl_intersect(unit->range, ofl_heap_gap(address));
    return !ofl_is_empty(unit->range);
}

struct ofl_range ofl_object_ending_at(uintptr_t address)
{
    struct ofl_unit unit;
    bool ends =
        object_at(address - 1, &unit) && !(unit.flags & OFL_UNIT_LOOSE) && unit.range.hi == address;
    return ends ? unit.range : (struct ofl_range){0, 0};
}

int ofl_units_around(uintptr_t pointer, bool backward, struct ofl_unit units[3])
{
    if (pointer < OFL_PAGE || pointer >= OFL_ADDRESS_END)
        return 0;
    int count = ofl_unit_at(pointer, &units[0]);
    bool known = count && !(units[0].flags & OFL_UNIT_LOOSE);
    if ((!known || backward) && !(count && units[0].range.lo < pointer))
        count += ofl_unit_at(pointer - 1, &units[count]);
    if (known && count == 2) /* it is probably someone else's, such as a signal handler's flag */
        units[1].flags |= OFL_UNIT_LOOSE;
    if (!known && object_at(pointer + SLACK, &units[count]) && units[count].range.lo > pointer)
        count++;
    if (known && ofl_may_be_offset(pointer)) /* it may be a bystander */
        units[0].flags |= OFL_UNIT_LOOSE;
    return count;
}

bool ofl_take_readable(struct ofl_range *rest, struct ofl_unit *part)
{
    if (ofl_is_empty(*rest))
        return false;
    if (object_at(rest->lo, part)) {
        /* The rest of an object's last page is readable too. */
        if (rest->hi > part->range.hi && !(part->flags & OFL_UNIT_LOOSE) &&
            rest->hi <= ofl_widen(part->range, OFL_PAGE).hi && !ofl_is_on_stack(rest->lo))
            *part = (struct ofl_unit){*rest, OFL_UNIT_LOOSE};
    } else if (object_at(ofl_min(rest->lo | (OFL_PAGE - 1), rest->hi - 1), part) &&
               !ofl_is_on_stack(part->range.lo)) {
        /* And so is the start of its first. */
        *part = (struct ofl_unit){{rest->lo, part->range.lo}, OFL_UNIT_LOOSE};
    } else {
        ofl_mappings_changed(); /* the heap grows and shrinks unannounced */
        if (!ofl_next_mapping(*rest, part))
            return false;
    }
    part->range = ofl_intersect(part->range, *rest);
    rest->lo = part->range.hi;
    return true;
}
