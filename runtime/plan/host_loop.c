/* Works out what a host loop touches.  Ranges need no clipping here: only resident bytes move. */
#include "plan/host_loop.h"

#include <stdlib.h>
#include <string.h>

#include "coherence/access.h"
#include "coherence/glue.h"
#include "memory/allocations.h"
#include "memory/offsets.h"
#include "plan/footprint.h"
#include "plan/shape.h"

/* A loop that indexes by data is taken to touch a whole array if it makes a trip for each so many
 * bytes of it. */
enum { BYTES_PER_TRIP = 256 };

/* An access under a condition may touch little of its range.  From these sizes on, moving it all
 * costs more than finding out. */
#define LARGE_READ (256 * OFL_KIB)
#define LARGE_WRITE (64 * OFL_KIB)

struct preparation {
    struct ofl_frame frame;
    ofl_footprints footprints;
    ofl_ranges deferred; /* left to the guarded copy */
    bool must;           /* there is no guarded copy to fall back on */
    bool may_defer;
};

static bool is_clear(const struct ofl_space *space, struct ofl_range range, unsigned flags)
{
    return !ofl_map_any(&space->states, range,
                        flags & OFL_FOOTPRINT_WRITE ? OFL_RESIDENT : OFL_DIRTY) &&
           !((flags & OFL_FOOTPRINT_POINTERS) && ofl_map_any(&space->scanned, range, 1));
}

static bool add_anywhere(struct preparation *p, const struct offload_access *access)
{
    return is_clear(p->frame.space, OFL_EVERYWHERE, ofl_footprint_flags(access->flags));
}

static bool is_better_deferred(const struct preparation *p, const struct offload_access *access,
                               const struct ofl_footprint *footprint)
{
    bool reads = footprint->flags & OFL_FOOTPRINT_READ;
    size_t large = reads ? LARGE_READ : LARGE_WRITE;
    if (!p->may_defer || (access->flags & OFFLOAD_CERTAIN) || ofl_size(footprint->range) < large)
        return false;
    size_t bytes =
        ofl_bytes_with(p->frame.space, footprint->range, reads ? OFL_DIRTY : OFL_RESIDENT);
    return (footprint->period ? bytes / footprint->period * footprint->run : bytes) >= large;
}

/* Without the object's size, a base that points outside its array could mislead us. */
static bool find_allocation(const struct offload_access *access, uintptr_t base,
                            struct ofl_allocation *allocation)
{
    *allocation = (struct ofl_allocation){ofl_range_at((const void *)base, access->object_size), 0};
    return access->object_size ||
           (!(access->flags & OFFLOAD_BACKWARD) && ofl_allocation_at(base, allocation) &&
            !(allocation->flags & OFL_ALLOCATION_LOOSE) && !ofl_may_be_offset(base));
}

static bool add_at(struct preparation *p, const struct offload_access *access, uintptr_t base)
{
    struct ofl_footprint footprint;
    enum ofl_extent extent = ofl_shape(&p->frame, access, base, &footprint);
    if (extent == OFL_NOWHERE)
        return true;
    struct ofl_range object = ofl_range_at((const void *)base, access->object_size);
    if (extent == OFL_BOUNDED && !(access->flags & OFFLOAD_INDIRECT) &&
        (!access->object_size || ofl_contains(object, footprint.range))) {
        if (is_better_deferred(p, access, &footprint))
            OFL_PUSH(&p->deferred, footprint.range);
        else
            OFL_PUSH(&p->footprints, footprint);
        return true;
    }
    struct ofl_allocation allocation;
    bool may_go_back = !access->object_size && (extent != OFL_BOUNDED || footprint.range.lo < base);
    if (!find_allocation(access, base, &allocation) ||
        (may_go_back && !is_clear(p->frame.space, ofl_object_ending_at(base), footprint.flags)))
        return add_anywhere(p, access);
    if (extent == OFL_BOUNDED)
        allocation.range = ofl_intersect(allocation.range, footprint.range);
    OFL_PUSH(&p->footprints,
             (struct ofl_footprint){.range = allocation.range,
                                    .flags = footprint.flags & ~OFL_FOOTPRINT_EXACT});
    struct ofl_interval trips = ofl_value(&p->frame, p->frame.summary->trips);
    return p->must || !(access->flags & OFFLOAD_INDIRECT) ||
           is_clear(p->frame.space, allocation.range, footprint.flags) ||
           trips.lo >= (int64_t)(ofl_size(allocation.range) / BYTES_PER_TRIP);
}

/* An access through each pointer of a table, as to a[i][k] in a matrix of rows. */
static bool add_rows(struct preparation *p, const struct offload_access *access)
{
    struct ofl_footprint table;
    if (!ofl_find_table(&p->frame, access, &table))
        return false;
    ofl_host_acquire(p->frame.space, &(ofl_footprints){&table, 1, 1});
    for (uintptr_t at = table.range.lo, row; at < table.range.hi; at += table.period) {
        memcpy(&row, (const void *)at, sizeof row);
        if (!add_at(p, access, row))
            return false;
    }
    return true;
}

static bool add_access(struct preparation *p, const struct offload_access *access)
{
    if (access->base == OFFLOAD_NONE)
        return add_anywhere(p, access) || (access->table != OFFLOAD_NONE && add_rows(p, access));
    struct ofl_interval base = ofl_value(&p->frame, access->base);
    return ofl_is_nothing(base) || (ofl_is_point(base) && add_at(p, access, base.lo));
}

/* The guarded copy still gains from having the known reads fetched in one go.  But what the loop
 * overwrites cannot be dropped yet where a deferred access may read it first. */
static void leave_writes_to_guards(struct preparation *p)
{
    ofl_ranges_merge(&p->deferred, 0);
    for (struct ofl_footprint *footprint = p->footprints.items;
         footprint < p->footprints.items + p->footprints.count; footprint++) {
        if (ofl_ranges_meet(&p->deferred, footprint->range))
            footprint->flags &= OFL_FOOTPRINT_READ;
        if (!footprint->flags)
            footprint->range.hi = 0;
    }
}

/* False unless the access touches every byte of a known pattern. */
static bool shape_of(const struct ofl_frame *frame, int access, struct ofl_footprint *footprint)
{
    const struct offload_access *entry = &frame->summary->accesses[access];
    struct ofl_interval base = ofl_value(frame, entry->base);
    return (entry->flags & OFFLOAD_CERTAIN) && ofl_is_point(base) &&
           ofl_is_point(ofl_value(frame, entry->offset)) &&
           ofl_shape(frame, entry, base.lo, footprint) == OFL_BOUNDED && footprint->range.lo;
}

/* Both accesses are in one loop, so they have an axis for each loop around it. */
static bool move_in_step(const struct ofl_frame *frame, const struct offload_assignment *assignment)
{
    const struct offload_access *to = &frame->summary->accesses[assignment->to],
                                *from = &frame->summary->accesses[assignment->from];
    const struct offload_axis *axes = frame->summary->axes;
    for (int k = 0; k < to->axis_count; k++) {
        struct ofl_interval a = ofl_value(frame, axes[to->first_axis + k].stride),
                            b = ofl_value(frame, axes[from->first_axis + k].stride);
        if (a.lo != b.lo || a.hi != b.hi)
            return false;
    }
    return true;
}

/* Whether no two trips touch the same byte. */
static bool touches_once(const struct ofl_frame *frame, int number,
                         const struct ofl_footprint *footprint)
{
    const struct offload_access *access = &frame->summary->accesses[number];
    struct ofl_interval bytes = ofl_value(frame, access->width);
    for (int k = 0; k < access->axis_count; k++) {
        struct ofl_interval index =
            ofl_value(frame, frame->summary->axes[access->first_axis + k].index);
        bytes = ofl_multiply(bytes, ofl_point((int64_t)((uint64_t)index.hi - index.lo + 1)));
    }
    return bytes.lo == (int64_t)ofl_bytes_used(footprint);
}

static bool run_as_glue(const struct ofl_frame *frame, const struct offload_loop *loop)
{
    struct ofl_assignment assignments[OFFLOAD_MOST_ASSIGNMENTS];
    size_t count = 0;
    bool device_wrote = false; /* if not, the host is probably about to compute the data again */
    for (int k = 0; k < loop->assignment_count; k++) {
        const struct offload_assignment *given = &loop->assignments[k];
        struct ofl_footprint to, from = {0};
        if (!shape_of(frame, given->to, &to) || !(to.flags & OFL_FOOTPRINT_EXACT) ||
            (given->from != OFFLOAD_NONE &&
             !(shape_of(frame, given->from, &from) && move_in_step(frame, given))) ||
            (given->swaps && !touches_once(frame, given->to, &to)))
            return false;
        device_wrote =
            device_wrote ||
            ofl_map_any(&frame->space->states, from.range.lo ? from.range : to.range, OFL_DIRTY);
        if (from.range.lo != to.range.lo) /* a pivot's row is often swapped with itself */
            assignments[count++] = (struct ofl_assignment){to, from.range.lo, given->byte,
                                                           given->swaps ? OFL_SWAP : OFL_ASSIGN};
    }
    return device_wrote && (!count || (count == (size_t)loop->assignment_count &&
                                       ofl_assign_on_device(frame->space, assignments, count)));
}

enum offload_preparation ofl_prepare_loop(struct ofl_space *space, const struct offload_loop *loop,
                                          const uint64_t *kernel_args)
{
    struct ofl_interval values[loop->summary.expression_count + 1];
    struct preparation p = {
        .frame = {.summary = &loop->summary,
                  .kernel_args = kernel_args,
                  .space = space,
                  .values = values},
        .must = !loop->has_guarded_copy,
        .may_defer = loop->has_guarded_copy && !ofl_is_dense_loop(&space->misses, loop),
    };
    ofl_evaluate(&p.frame);
    bool sound = !ofl_failed_check(&p.frame, NULL, loop->checks), known = sound;
    if (sound && run_as_glue(&p.frame, loop))
        return OFFLOAD_DONE;
    for (int k = 0; sound && k < loop->summary.access_count; k++) {
        size_t before = p.footprints.count;
        if (!add_access(&p, &loop->summary.accesses[k])) {
            p.footprints.count = before;
            known = false;
        }
    }
    if (!known)
        OFL_PUSH(&p.deferred, OFL_EVERYWHERE);
    if (p.deferred.count) {
        space->misses.trial = known ? loop : NULL;
        leave_writes_to_guards(&p);
    }
    ofl_host_acquire_ahead(space, &p.footprints);
    free(p.footprints.items);
    free(p.deferred.items);
    if (!known && p.must)
        ofl_flush(space);
    return !p.deferred.count || p.must ? OFFLOAD_PREPARED : OFFLOAD_UNPREPARED;
}
