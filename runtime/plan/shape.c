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

unsigned ofl_use_flags(unsigned access_flags)
{
    return (access_flags & OFFLOAD_READ ? OFL_USE_READ : 0) |
           (access_flags & OFFLOAD_WRITE ? OFL_USE_WRITE : 0) |
           (access_flags & OFFLOAD_POINTERS ? OFL_USE_POINTERS : 0);
}

unsigned ofl_use_flags_of_unit(unsigned unit_flags)
{
    return (unit_flags & OFL_UNIT_LOOSE ? OFL_USE_LOOSE : 0) |
           (unit_flags & OFL_UNIT_TRANSIENT ? OFL_USE_TRANSIENT : 0);
}

static void insert_sorted(struct step *steps, int count, struct step step)
{
    for (; count > 0 && steps[count - 1].stride > step.stride; count--)
        steps[count] = steps[count - 1];
    steps[count] = step;
}

/* Grows one run along the steps, smallest stride first, for as long as it stays dense.  What is
 * left becomes the period.  Returns false if the runs had to be widened to fit that form. */
static bool fold_steps(const struct step *steps, int count, struct ofl_use *use)
{
    bool exact = true;
    uint64_t runs = 1;
    for (int k = 0; k < count; k++) {
        if (use->period && steps[k].stride == use->period * runs) {
            runs *= steps[k].count;
            continue;
        }
        if (use->period) {
            use->run += use->period * (runs - 1);
            use->period = 0;
            exact = false;
        }
        if (steps[k].stride <= use->run) {
            use->run += steps[k].stride * (steps[k].count - 1);
        } else {
            use->period = steps[k].stride;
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
                      struct ofl_use *use)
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
    use->run = rest.hi - rest.lo + width.hi;
    if (fold_steps(steps, step_count, use) && ofl_is_point(rest) && ofl_is_point(width) &&
        (access->flags & OFFLOAD_CERTAIN) && (access->flags & OFFLOAD_WRITE))
        use->flags |= OFL_USE_EXACT;
}

enum ofl_extent ofl_shape(const struct ofl_frame *frame, const struct offload_access *access,
                          uintptr_t base, struct ofl_use *use)
{
    *use = (struct ofl_use){.flags = ofl_use_flags(access->flags)};
    enum ofl_extent extent = ofl_bounds(frame, access, base, &use->range);
    if (use->range.lo && access->axis_count <= MAX_AXES)
        find_runs(frame, access, use);
    return extent;
}

static void add_part(struct ofl_use use, struct ofl_unit part, ofl_uses *uses)
{
    if (!ofl_contains(part.range, use.range))
        use = (struct ofl_use){ofl_intersect(use.range, part.range), use.flags & ~OFL_USE_EXACT, 0,
                               0};
    use.flags |= ofl_use_flags_of_unit(part.flags);
    if (!ofl_is_empty(use.range))
        OFL_PUSH(uses, use);
}

static void add_offset_units(uintptr_t base, struct ofl_use use, ofl_uses *uses)
{
    struct ofl_unit unit;
    for (struct ofl_offset_search search = {0}; ofl_next_offset_unit(base, &search, &unit);)
        add_part(use, unit, uses);
}

static void add_units_around(uintptr_t base, bool backward, struct ofl_use use, ofl_uses *uses)
{
    struct ofl_unit units[3];
    int count = ofl_units_around(base, backward, units);
    for (int k = 0; k < count; k++)
        add_part(use, units[k], uses);
    add_offset_units(base, use, uses);
}

/* Empty unless an object holds the middle of the range. */
static struct ofl_range object_amid(struct ofl_range range)
{
    struct ofl_unit unit;
    bool found =
        ofl_unit_at(range.lo + ofl_size(range) / 2, &unit) && !(unit.flags & OFL_UNIT_LOOSE);
    return found ? unit.range : (struct ofl_range){0, 0};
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
static void add_clipped(struct ofl_use use, uintptr_t base, struct ofl_unit own, ofl_uses *uses)
{
    struct ofl_range rival = ofl_intersect(rival_of(own.range, base, use.range), use.range);
    add_part(use, own, uses);
    add_offset_units(base, use, uses);
    if (ofl_size(rival) <= ofl_size(ofl_intersect(own.range, use.range)))
        use.flags |= OFL_USE_UNLIKELY;
    add_part(use, (struct ofl_unit){rival, OFL_UNIT_LOOSE}, uses);
}

static size_t overshoot_of(struct ofl_range range)
{
    return ofl_size(range) - ofl_size(ofl_intersect(object_amid(range), range));
}

/* A range that leaves its first unit, as that of `if (i > 0) a[i - 1]` does.  Taking whatever is
 * readable there is right even if the base points outside its array. */
static void add_readable(struct ofl_use use, ofl_uses *uses)
{
    struct ofl_unit part;
    for (struct ofl_range rest = use.range; ofl_take_readable(&rest, &part);)
        add_part(use, part, uses);
}

void ofl_add_direct_uses(const struct ofl_frame *frame, const struct offload_access *access,
                         ofl_uses *uses)
{
    struct ofl_interval base = ofl_value(frame, access->base);
    struct ofl_use use;
    enum ofl_extent extent =
        ofl_is_point(base) ? ofl_shape(frame, access, base.lo, &use) : OFL_NOWHERE;
    if (extent == OFL_NOWHERE || (uintptr_t)base.lo < OFL_PAGE)
        return;
    if (extent == OFL_UNBOUNDED)
        use.range = OFL_EVERYWHERE;

    struct ofl_unit unit;
    if (access->object_size) {
        unit = (struct ofl_unit){ofl_range_at((const void *)base.lo, access->object_size), 0};
        add_part(use, unit, uses);
        return;
    }
    bool known = extent == OFL_BOUNDED && ofl_unit_at(base.lo, &unit);
    if (known && ofl_contains(unit.range, use.range)) {
        add_part(use, unit, uses);
    } else if (extent == OFL_UNBOUNDED || (access->flags & OFFLOAD_INDIRECT)) {
        add_units_around(base.lo, access->flags & OFFLOAD_BACKWARD, use, uses);
    } else if (known && !(access->flags & OFFLOAD_CERTAIN) && !(unit.flags & OFL_UNIT_LOOSE) &&
               !ofl_is_empty(ofl_intersect(unit.range, use.range))) {
        add_clipped(use, base.lo, unit, uses);
    } else if (ofl_unit_at(use.range.lo, &unit) && ofl_contains(unit.range, use.range)) {
        add_part(use, unit, uses);
    } else if ((access->flags & OFFLOAD_CERTAIN) || overshoot_of(use.range) < PLAUSIBLE_OVERSHOOT) {
        add_readable(use, uses);
    } else {
        add_units_around(base.lo, use.range.lo < (uintptr_t)base.lo, use, uses);
    }
}

bool ofl_find_table(const struct ofl_frame *frame, const struct offload_access *access,
                    struct ofl_use *table)
{
    ofl_uses parts = {0};
    ofl_add_direct_uses(frame, &frame->summary->accesses[access->table], &parts);
    *table = parts.count == 1 ? *parts.items : (struct ofl_use){0};
    free(parts.items);
    if (table->period)
        return table->run == sizeof(void *);
    bool whole = table->run && table->run % sizeof(void *) == 0;
    table->run = table->period = sizeof(void *);
    return whole;
}
