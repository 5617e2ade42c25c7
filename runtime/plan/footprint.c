/* What a region touches as a whole, and the checks that depend on it. */
#include "plan/footprint.h"

#include <stdlib.h>
#include <string.h>

#include "plan/independence.h"
#include "plan/shape.h"

static struct ofl_range hull_of(const struct ofl_footprint *footprints, size_t count)
{
    struct ofl_range hull = count ? footprints->range : (struct ofl_range){0, 0};
    for (size_t k = 1; k < count; k++)
        if (!(footprints[k].flags & OFL_FOOTPRINT_UNLIKELY))
            hull = (struct ofl_range){ofl_min(hull.lo, footprints[k].range.lo),
                                      ofl_max(hull.hi, footprints[k].range.hi)};
    return hull;
}

void ofl_add_footprint(struct ofl_frame *frame, const struct ofl_program *program, uint64_t *bounds,
                       ofl_footprints *footprints)
{
    const struct offload_summary *summary = frame->summary;
    for (int k = 0; k < summary->access_count; k++) {
        const struct offload_access *access = &summary->accesses[k];
        if (access->base == OFFLOAD_NONE || (access->flags & OFFLOAD_BY_VALUE))
            continue;
        size_t first = footprints->count;
        ofl_add_direct_footprints(frame, access, footprints);
        if (bounds && access->bounds_arg != OFFLOAD_NONE) {
            struct ofl_range hull = hull_of(footprints->items + first, footprints->count - first);
            bounds[access->bounds_arg] = hull.lo;
            bounds[access->bounds_arg + 1] = ofl_size(hull);
        }
    }
    if (!summary->node_count)
        return;
    const ofl_footprints *reached = &ofl_closure_of(frame, program)->footprints;
    for (size_t k = 0; k < reached->count; k++) {
        OFL_PUSH(footprints, reached->items[k]);
        footprints->items[footprints->count - 1].flags |= OFL_FOOTPRINT_DOUBTFUL;
    }
}

struct ofl_range ofl_hull(const struct ofl_frame *frame, const struct offload_access *access)
{
    ofl_footprints footprints = {0};
    ofl_add_direct_footprints(frame, access, &footprints);
    struct ofl_range hull = hull_of(footprints.items, footprints.count);
    free(footprints.items);
    return hull;
}

/* A range that holds the access, found with no look-up.  It may be far too large. */
static struct ofl_range rough_hull(const struct ofl_frame *frame,
                                   const struct offload_access *access)
{
    struct ofl_interval base = ofl_value(frame, access->base);
    struct ofl_range range;
    if (access->base == OFFLOAD_NONE || ofl_bounds(frame, access, base.lo, &range) == OFL_UNBOUNDED)
        return OFL_EVERYWHERE;
    return range;
}

/* `one` holds the answer if that is a single range. */
static ofl_ranges ranges_of(struct ofl_frame *frame, const struct ofl_program *program,
                            const struct offload_access *access, struct ofl_range *one)
{
    if (access->flags & OFFLOAD_CALLEES)
        return ofl_closure_of(frame, program)->by_callees[!!(access->flags & OFFLOAD_WRITE)];
    if (access->base == OFFLOAD_NONE && program)
        return ofl_closure_of(frame, program)->by_node[access->node];
    *one = access->base == OFFLOAD_NONE ? rough_hull(frame, access) : ofl_hull(frame, access);
    return (ofl_ranges){one, 1, 1};
}

/* As two columns of one matrix do, or the real and the imaginary parts of an array. */
static bool interleave(const struct ofl_frame *frame, const struct offload_access *a,
                       const struct offload_access *b)
{
    struct ofl_footprint x, y;
    if (a->base == OFFLOAD_NONE || b->base == OFFLOAD_NONE ||
        ofl_shape(frame, a, ofl_value(frame, a->base).lo, &x) != OFL_BOUNDED ||
        ofl_shape(frame, b, ofl_value(frame, b->base).lo, &y) != OFL_BOUNDED || !x.period ||
        x.period != y.period)
        return false;
    size_t phase = (y.range.lo % x.period + x.period - x.range.lo % x.period) % x.period;
    return x.run <= phase && phase + y.run <= x.period;
}

static bool are_disjoint(struct ofl_frame *frame, const struct ofl_program *program,
                         const struct offload_access *a, const struct offload_access *b)
{
    if (program && a->base == OFFLOAD_NONE && b->base == OFFLOAD_NONE &&
        !((a->flags | b->flags) & OFFLOAD_CALLEES))
        return ofl_nodes_are_apart(ofl_closure_of(frame, program), a->node, b->node);
    struct ofl_range one_a, one_b;
    ofl_ranges in_a = ranges_of(frame, program, a, &one_a),
               in_b = ranges_of(frame, program, b, &one_b);
    return !ofl_range_lists_meet(&in_a, &in_b);
}

static bool is_readable(const struct ofl_frame *frame, const struct offload_access *access)
{
    struct ofl_range wanted = rough_hull(frame, access);
    return ofl_is_empty(wanted) || ofl_contains(ofl_hull(frame, access), wanted);
}

static bool is_unseen(struct ofl_frame *frame, const struct ofl_program *program, int32_t write)
{
    struct ofl_range one;
    ofl_ranges written = {0};
    if (write != OFFLOAD_NONE)
        written = ranges_of(frame, program, &frame->summary->accesses[write], &one);
    return ofl_callees_miss(program, &written);
}

static bool is_sliced(struct offload_mod_ref mod_ref, uint64_t allowed)
{
    return !mod_ref.written || (mod_ref.slice && !(mod_ref.slice & ~allowed));
}

/* For a check that the values do not show to hold. */
static bool holds_by_memory(struct ofl_frame *frame, const struct ofl_program *program,
                            const struct offload_check *check)
{
    const struct offload_access *accesses = frame->summary->accesses;
    switch (check->kind) {
    case OFFLOAD_CHECK_FITS:
    case OFFLOAD_CHECK_NOT_NEGATIVE:
        return false;
    case OFFLOAD_CHECK_ROWS_APART:
        return ofl_rows_are_apart(frame, ofl_value(frame, check->a), ofl_value(frame, check->b));
    case OFFLOAD_CHECK_READ_WITHIN:
        return !(ofl_mod_ref_of(program, check->a).read & ~(uint64_t)ofl_value(frame, check->b).lo);
    case OFFLOAD_CHECK_WRITTEN_WITHIN:
        return !(ofl_mod_ref_of(program, check->a).written &
                 ~(uint64_t)ofl_value(frame, check->b).lo);
    case OFFLOAD_CHECK_SLICED:
        return is_sliced(ofl_mod_ref_of(program, check->a),
                         (uint64_t)ofl_value(frame, check->b).lo);
    case OFFLOAD_CHECK_CALLEES_ONLY_READ:
        return !ofl_closure_of(frame, program)->by_callees[1].count;
    case OFFLOAD_CHECK_READABLE:
        return is_readable(frame, &accesses[check->a]);
    case OFFLOAD_CHECK_UNSEEN:
        return is_unseen(frame, program, check->a);
    default:
        return are_disjoint(frame, program, &accesses[check->a], &accesses[check->b]);
    }
}

/* An access is often checked against many others, so its rough hull is found once. */
struct hulls {
    struct ofl_range *items;
    bool *are_known;
};

static struct ofl_range known_hull(const struct ofl_frame *frame, struct hulls hulls, int access)
{
    if (!hulls.are_known[access])
        hulls.items[access] = rough_hull(frame, &frame->summary->accesses[access]);
    hulls.are_known[access] = true;
    return hulls.items[access];
}

/* False if it takes more than the frame's values to tell. */
static bool holds_by_values(const struct ofl_frame *frame, struct hulls hulls,
                            const struct offload_check *check)
{
    const struct offload_access *accesses = frame->summary->accesses;
    if (check->kind == OFFLOAD_CHECK_FITS)
        return ofl_value(frame, check->a).hi <= OFFLOAD_LARGEST_VLA;
    if (check->kind == OFFLOAD_CHECK_NOT_NEGATIVE)
        return ofl_is_nothing(ofl_value(frame, check->a)) || ofl_value(frame, check->a).lo >= 0;
    if (check->kind != OFFLOAD_CHECK_DISJOINT && check->kind != OFFLOAD_CHECK_DISJOINT_OR_SAME)
        return false;
    const struct offload_access *a = &accesses[check->a], *b = &accesses[check->b];
    if (check->kind == OFFLOAD_CHECK_DISJOINT_OR_SAME && ofl_value(frame, check->margin).lo >= 0 &&
        a->base != OFFLOAD_NONE && b->base != OFFLOAD_NONE &&
        ofl_value(frame, a->base).lo == ofl_value(frame, b->base).lo)
        return true;
    return ofl_is_empty(ofl_intersect(known_hull(frame, hulls, check->a),
                                      known_hull(frame, hulls, check->b))) ||
           interleave(frame, a, b);
}

bool ofl_hold_by_values(const struct ofl_frame *frame, struct offload_checks checks)
{
    struct ofl_range items[frame->summary->access_count + 1];
    bool are_known[frame->summary->access_count + 1];
    memset(are_known, 0, sizeof are_known);
    for (int k = 0; k < checks.count; k++)
        if (!holds_by_values(frame, (struct hulls){items, are_known}, &checks.items[k]))
            return false;
    return true;
}

const struct offload_check *ofl_failed_check(struct ofl_frame *frame,
                                             const struct ofl_program *program,
                                             struct offload_checks checks)
{
    struct ofl_range items[frame->summary->access_count + 1];
    bool are_known[frame->summary->access_count + 1];
    memset(are_known, 0, sizeof are_known);
    for (const struct offload_check *check = checks.items; check < checks.items + checks.count;
         check++)
        if (!holds_by_values(frame, (struct hulls){items, are_known}, check) &&
            !holds_by_memory(frame, program, check))
            return check;
    return NULL;
}
