/* What is clear stays so until data next goes to the device, and so does any allocation that takes
 * its place meanwhile.  So answers are kept until then. */
#include "plan/clear_loop.h"

#include <string.h>

#include "coherence/access.h"
#include "memory/allocations.h"
#include "memory/offsets.h"
#include "plan/footprint.h"
#include "plan/shape.h"

bool ofl_allocation_is_clear(struct ofl_space *space, uintptr_t base, bool write)
{
    uintptr_t *known = space->clear.bases[write];
    struct ofl_allocation allocation;
    if (ofl_may_be_offset(base))
        return false;
    for (int k = 0; k < OFL_CLEAR_RANGES; k++)
        if (known[k] == base)
            return base != 0;
    if (!ofl_allocation_at(base, &allocation) || (allocation.flags & OFL_ALLOCATION_LOOSE) ||
        !ofl_is_clear(space, allocation.range, write))
        return false;
    struct ofl_range before = ofl_object_ending_at(base);
    if (!ofl_is_empty(before) && !ofl_is_clear(space, before, write))
        return false;
    memmove(known + 1, known, (OFL_CLEAR_RANGES - 1) * sizeof *known);
    *known = base;
    return true;
}

static bool rows_are_clear(struct ofl_space *space, const struct ofl_frame *frame,
                           const struct offload_access *access)
{
    const uintptr_t origin = OFL_ADDRESS_END / 2; /* any base, to find how far each row is used */
    struct ofl_range reach;
    struct ofl_footprint table;
    if (access->table == OFFLOAD_NONE || ofl_bounds(frame, access, origin, &reach) != OFL_BOUNDED ||
        !reach.lo || !ofl_find_table(frame, access, &table) ||
        !ofl_is_clear(space, table.range, false))
        return false;
    for (uintptr_t at = table.range.lo, row; at < table.range.hi; at += table.period) {
        memcpy(&row, (const void *)at, sizeof row);
        struct ofl_range used = {row + (reach.lo - origin), row + (reach.hi - origin)};
        if (ofl_is_empty(used) || !ofl_is_clear(space, used, access->flags & OFFLOAD_WRITE))
            return false;
    }
    return true;
}

static bool access_is_clear(struct ofl_space *space, const struct ofl_frame *frame,
                            const struct offload_access *access)
{
    struct ofl_interval base = ofl_value(frame, access->base);
    struct ofl_range range;
    if (!ofl_is_point(base))
        return false;
    enum ofl_extent extent = ofl_bounds(frame, access, base.lo, &range);
    bool write = access->flags & OFFLOAD_WRITE;
    if (extent == OFL_NOWHERE || (extent == OFL_BOUNDED && ofl_is_clear(space, range, write)))
        return true;
    if (!(access->flags & OFFLOAD_INDIRECT))
        return false;
    if (access->object_size)
        return ofl_is_clear(space, ofl_range_at((const void *)base.lo, access->object_size), write);
    return !(access->flags & OFFLOAD_BACKWARD) && ofl_allocation_is_clear(space, base.lo, write);
}

/* Those with a base depend on the expressions' values alone. */
static bool direct_accesses_are_clear(struct ofl_space *space, const struct ofl_frame *frame)
{
    const struct offload_summary *summary = frame->summary;
    size_t size = summary->expression_count * sizeof *frame->values;
    size_t number = (uintptr_t)summary / sizeof *summary % OFL_CLEAR_LOOPS;
    if (space->clear.loops[number] == summary &&
        memcmp(space->loop_values[number], frame->values, size) == 0)
        return true;
    for (int k = 0; k < summary->access_count; k++)
        if (summary->accesses[k].base != OFFLOAD_NONE &&
            !access_is_clear(space, frame, &summary->accesses[k]))
            return false;
    if (size <= sizeof space->loop_values[number]) {
        memcpy(space->loop_values[number], frame->values, size);
        space->clear.loops[number] = summary;
    }
    return true;
}

bool ofl_loop_is_clear(struct ofl_space *space, const struct offload_loop *loop,
                       const uint64_t *kernel_args)
{
    const struct offload_summary *summary = &loop->summary;
    struct ofl_interval values[summary->expression_count + 1];
    struct ofl_frame frame = {.summary = summary, .kernel_args = kernel_args, .values = values};
    /* With no space, loads take the host's bytes.  The first stale one is an access that is not
     * clear. */
    ofl_evaluate(&frame);
    if (!direct_accesses_are_clear(space, &frame))
        return false;
    for (int k = 0; k < summary->access_count; k++)
        if (summary->accesses[k].base == OFFLOAD_NONE &&
            !rows_are_clear(space, &frame, &summary->accesses[k]))
            return false;
    return !ofl_failed_check(&frame, NULL, loop->checks);
}
