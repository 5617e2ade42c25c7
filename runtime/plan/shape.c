/* Turns an access's axes into runs of bytes. */
#include "plan/shape.h"

#include <stdlib.h>

#include "memory/allocations.h"
#include "memory/offsets.h"

enum { MAX_AXES = 16 };

/* A range that leaves its object by more than this, and is not certain, says no more than
 * "somewhere". */
#define PLAUSIBLE_OVERSHOOT (16 * OFL_MIB)

struct step {
    uint64_t stride, count;
};

unsigned ofl_footprint_flags(unsigned access_flags)
{
    return (access_flags & OFFLOAD_READ ? OFL_FOOTPRINT_READ : 0) |
           (access_flags & OFFLOAD_WRITE ? OFL_FOOTPRINT_WRITE : 0) |
           (access_flags & OFFLOAD_POINTERS ? OFL_FOOTPRINT_POINTERS : 0);
}

unsigned ofl_footprint_flags_of_allocation(unsigned allocation_flags)
{
    return (allocation_flags & OFL_ALLOCATION_LOOSE ? OFL_FOOTPRINT_LOOSE : 0) |
           (allocation_flags & OFL_ALLOCATION_TRANSIENT ? OFL_FOOTPRINT_TRANSIENT : 0);
}

static void insert_sorted(struct step *steps, int count, struct step step)
{
    for (; count > 0 && steps[count - 1].stride > step.stride; count--)
        steps[count] = steps[count - 1];
    steps[count] = step;
}

/* Grows one run along the steps, smallest stride first, for as long as it stays dense.  What is
 * left becomes the period.  Returns false if the runs had to be widened to fit that form. */
static bool fold_steps(const struct step *steps, int count, struct ofl_footprint *footprint)
{
    bool exact = true;
    uint64_t runs = 1;
    for (int k = 0; k < count; k++) {
        if (footprint->period && steps[k].stride == footprint->period * runs) {
            runs *= steps[k].count;
            continue;
        }
        if (footprint->period) {
            footprint->run += footprint->period * (runs - 1);
            footprint->period = 0;
            exact = false;
        }
        if (steps[k].stride <= footprint->run) {
            footprint->run += steps[k].stride * (steps[k].count - 1);
        } else {
            footprint->period = steps[k].stride;
            runs = steps[k].count;
        }
    }
    return exact;
}

enum ofl_extent ofl_bounds(const struct ofl_frame *frame, const struct offload_access *access,
                           uintptr_t base, struct ofl_range *range)
{
    struct ofl_interval reach = ofl_value(frame, access->offset);
    struct ofl_interval width = ofl_value(frame, access->width);
    const struct offload_axis *axes = frame->summary->axes;
    *range = (struct ofl_range){0, 0};
    if (ofl_value(frame, access->valid).lo < 0)
        return OFL_UNBOUNDED;
    for (int k = access->first_axis; k < access->first_axis + access->axis_count; k++) {
        struct ofl_interval stride = frame->values[axes[k].stride],
                            index = frame->values[axes[k].index];
        if (stride.lo || stride.hi || ofl_is_nothing(index))
            reach = ofl_add(reach, ofl_multiply(stride, index));
    }
    if (ofl_is_nothing(reach) || width.hi == 0)
        return OFL_NOWHERE;

    struct ofl_interval bytes = ofl_add(reach, (struct ofl_interval){0, width.hi});
    bytes = ofl_add(bytes, ofl_point((int64_t)base));
    if (width.lo < 0 || bytes.lo <= -(int64_t)OFL_ADDRESS_END ||
        bytes.hi > (int64_t)OFL_ADDRESS_END)
        return OFL_UNBOUNDED;
    *range = (struct ofl_range){bytes.lo < 0 ? 0 : bytes.lo, bytes.hi < 0 ? 0 : bytes.hi};
    return OFL_BOUNDED;
}

/* For an access that is bounded. */
static void find_runs(const struct ofl_frame *frame, const struct offload_access *access,
                      struct ofl_footprint *footprint)
{
    struct ofl_interval rest = ofl_value(frame, access->offset);
    struct ofl_interval width = ofl_value(frame, access->width);
    struct step steps[MAX_AXES];
    int step_count = 0;
    for (int k = 0; k < access->axis_count; k++) {
        const struct offload_axis *axis = &frame->summary->axes[access->first_axis + k];
        struct ofl_interval stride = ofl_value(frame, axis->stride);
        struct ofl_interval index = ofl_value(frame, axis->index);
        if (!ofl_is_point(stride))
            return;
        if (stride.lo && index.lo < index.hi)
            insert_sorted(steps, step_count++,
                          (struct step){stride.lo < 0 ? -(uint64_t)stride.lo : (uint64_t)stride.lo,
                                        (uint64_t)index.hi - index.lo + 1});
    }
    footprint->run = rest.hi - rest.lo + width.hi;
    if (fold_steps(steps, step_count, footprint) && ofl_is_point(rest) && ofl_is_point(width) &&
        (access->flags & OFFLOAD_CERTAIN) && (access->flags & OFFLOAD_WRITE))
        footprint->flags |= OFL_FOOTPRINT_EXACT;
}

enum ofl_extent ofl_shape(const struct ofl_frame *frame, const struct offload_access *access,
                          uintptr_t base, struct ofl_footprint *footprint)
{
    *footprint = (struct ofl_footprint){.flags = ofl_footprint_flags(access->flags)};
    enum ofl_extent extent = ofl_bounds(frame, access, base, &footprint->range);
    if (footprint->range.lo && access->axis_count <= MAX_AXES)
        find_runs(frame, access, footprint);
    return extent;
}

static void add_part(struct ofl_footprint footprint, struct ofl_allocation part,
                     ofl_footprints *footprints)
{
    if (!ofl_contains(part.range, footprint.range))
        footprint = (struct ofl_footprint){ofl_intersect(footprint.range, part.range),
                                           footprint.flags & ~OFL_FOOTPRINT_EXACT, 0, 0};
    footprint.flags |= ofl_footprint_flags_of_allocation(part.flags);
    if (!ofl_is_empty(footprint.range))
        OFL_PUSH(footprints, footprint);
}

static void add_offset_allocations(uintptr_t base, struct ofl_footprint footprint,
                                   ofl_footprints *footprints)
{
    struct ofl_allocation allocation;
    for (struct ofl_offset_search search = {0};
         ofl_next_offset_allocation(base, &search, &allocation);)
        add_part(footprint, allocation, footprints);
}

static void add_allocations_around(uintptr_t base, bool backward, struct ofl_footprint footprint,
                                   ofl_footprints *footprints)
{
    struct ofl_allocation allocations[3];
    int count = ofl_allocations_around(base, backward, allocations);
    for (int k = 0; k < count; k++)
        add_part(footprint, allocations[k], footprints);
    add_offset_allocations(base, footprint, footprints);
}

/* Empty unless an object holds the middle of the range. */
static struct ofl_range object_amid(struct ofl_range range)
{
    struct ofl_allocation allocation;
    bool found = ofl_allocation_at(range.lo + ofl_size(range) / 2, &allocation) &&
                 !(allocation.flags & OFL_ALLOCATION_LOOSE);
    return found ? allocation.range : (struct ofl_range){0, 0};
}

/* The other object that a base in `own` may belong to: the one that it is the end of; or, if the
 * range starts far into `own`, one that it lies before, as for an array that is indexed from 1. */
static struct ofl_range rival_of(struct ofl_range own, uintptr_t base, struct ofl_range range)
{
    if (base == own.lo && range.lo < base)
        return ofl_object_ending_at(base);
    bool is_mostly_beyond =
        range.lo >= own.lo + ofl_size(own) / 2 && range.lo + ofl_size(range) / 2 >= own.hi;
    return is_mostly_beyond ? object_amid(range) : (struct ofl_range){0, 0};
}

/* For an access under a condition, whose range leaves the object that its base is in. */
static void add_clipped(struct ofl_footprint footprint, uintptr_t base, struct ofl_allocation own,
                        ofl_footprints *footprints)
{
    struct ofl_range rival =
        ofl_intersect(rival_of(own.range, base, footprint.range), footprint.range);
    add_part(footprint, own, footprints);
    add_offset_allocations(base, footprint, footprints);
    if (ofl_size(rival) <= ofl_size(ofl_intersect(own.range, footprint.range)))
        footprint.flags |= OFL_FOOTPRINT_UNLIKELY;
    add_part(footprint, (struct ofl_allocation){rival, OFL_ALLOCATION_LOOSE}, footprints);
}

static size_t overshoot_of(struct ofl_range range)
{
    return ofl_size(range) - ofl_size(ofl_intersect(object_amid(range), range));
}

/* A range that leaves its first allocation, as that of `if (i > 0) a[i - 1]` does.  Taking whatever
 * is readable there is right even if the base points outside its array. */
static void add_readable(struct ofl_footprint footprint, ofl_footprints *footprints)
{
    struct ofl_allocation part;
    for (struct ofl_range rest = footprint.range; ofl_take_readable(&rest, &part);)
        add_part(footprint, part, footprints);
}

void ofl_add_direct_footprints(const struct ofl_frame *frame, const struct offload_access *access,
                               ofl_footprints *footprints)
{
    struct ofl_interval base = ofl_value(frame, access->base);
    struct ofl_footprint footprint;
    enum ofl_extent extent =
        ofl_is_point(base) ? ofl_shape(frame, access, base.lo, &footprint) : OFL_NOWHERE;
    if (extent == OFL_NOWHERE || (uintptr_t)base.lo < OFL_PAGE)
        return;
    if (extent == OFL_UNBOUNDED)
        footprint.range = OFL_EVERYWHERE;

    struct ofl_allocation allocation;
    if (access->object_size) {
        allocation =
            (struct ofl_allocation){ofl_range_at((const void *)base.lo, access->object_size), 0};
        add_part(footprint, allocation, footprints);
        return;
    }
    bool known = extent == OFL_BOUNDED && ofl_allocation_at(base.lo, &allocation);
    if (known && ofl_contains(allocation.range, footprint.range)) {
        add_part(footprint, allocation, footprints);
    } else if (extent == OFL_UNBOUNDED || (access->flags & OFFLOAD_INDIRECT)) {
        add_allocations_around(base.lo, access->flags & OFFLOAD_BACKWARD, footprint, footprints);
    } else if (known && !(access->flags & OFFLOAD_CERTAIN) &&
               !(allocation.flags & OFL_ALLOCATION_LOOSE) &&
               !ofl_is_empty(ofl_intersect(allocation.range, footprint.range))) {
        add_clipped(footprint, base.lo, allocation, footprints);
    } else if (ofl_allocation_at(footprint.range.lo, &allocation) &&
               ofl_contains(allocation.range, footprint.range)) {
        add_part(footprint, allocation, footprints);
    } else if ((access->flags & OFFLOAD_CERTAIN) ||
               overshoot_of(footprint.range) < PLAUSIBLE_OVERSHOOT) {
        add_readable(footprint, footprints);
    } else {
        add_allocations_around(base.lo, footprint.range.lo < (uintptr_t)base.lo, footprint,
                               footprints);
    }
}

bool ofl_find_table(const struct ofl_frame *frame, const struct offload_access *access,
                    struct ofl_footprint *table)
{
    ofl_footprints parts = {0};
    ofl_add_direct_footprints(frame, &frame->summary->accesses[access->table], &parts);
    *table = parts.count == 1 ? *parts.items : (struct ofl_footprint){0};
    free(parts.items);
    if (table->period)
        return table->run == sizeof(void *);
    bool whole = table->run && table->run % sizeof(void *) == 0;
    table->run = table->period = sizeof(void *);
    return whole;
}
