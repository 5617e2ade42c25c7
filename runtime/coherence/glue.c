/* Contiguous bytes take the device's own copy and fill.  Strided runs, such as a column of ghost
 * cells, go through the packed buffer: the mover gathers them, and scatters them again. */
#include "coherence/glue.h"

#include "coherence/access.h"
#include "coherence/transfer.h"
#include "memory/allocations.h"

/* From this size on, a run is worth a call of its own. */
#define LONG_RUN (256 * OFL_KIB)

static struct ofl_footprint source_of(const struct ofl_assignment *assignment)
{
    struct ofl_footprint footprint = assignment->to;
    footprint.range = ofl_range_at((const void *)assignment->from, ofl_size(footprint.range));
    footprint.flags =
        assignment->kind == OFL_SWAP ? footprint.flags | OFL_FOOTPRINT_READ : OFL_FOOTPRINT_READ;
    return footprint;
}

static bool may_overlap(const struct ofl_footprint *a, const struct ofl_footprint *b)
{
    if (ofl_is_empty(ofl_intersect(a->range, b->range)))
        return false;
    if (!a->period || a->period != b->period)
        return true;
    size_t ahead = (b->range.lo % a->period + a->period - a->range.lo % a->period) % a->period;
    return ahead < a->run || ahead + b->run > a->period;
}

static bool are_independent(const ofl_footprints *footprints)
{
    for (size_t k = 0; k < footprints->count; k++)
        for (size_t other = 0; other < k; other++)
            if (((footprints->items[k].flags | footprints->items[other].flags) &
                 OFL_FOOTPRINT_WRITE) &&
                may_overlap(&footprints->items[k], &footprints->items[other]))
                return false;
    return true;
}

static bool is_mostly(const struct ofl_space *space, struct ofl_range range, unsigned mark)
{
    return ofl_bytes_with(space, range, mark) > ofl_size(range) / 2;
}

/* Memory that may not stay on the device is never there between regions, so a destination that is
 * at least partly resident is safe to leave dirty. */
static bool belongs_on_device(const struct ofl_space *space,
                              const struct ofl_assignment *assignment)
{
    struct ofl_range to = assignment->to.range, from = source_of(assignment).range;
    struct ofl_allocation allocation;
    if ((assignment->to.period && !space->mover) ||
        (assignment->from && !is_mostly(space, from, OFL_RESIDENT)))
        return false;
    return is_mostly(space, to, OFL_RESIDENT) ||
           (assignment->from && !assignment->to.period && ofl_size(to) >= OFFLOAD_SMALLEST_GLUE &&
            is_mostly(space, from, OFL_DIRTY) && ofl_allocation_at(to.lo, &allocation) &&
            !(allocation.flags & OFL_ALLOCATION_TRANSIENT));
}

static bool saves_a_transfer(const struct ofl_space *space, const struct ofl_assignment *assignment)
{
    return ofl_bytes_used(&assignment->to) >= OFFLOAD_SMALLEST_GLUE ||
           (assignment->from &&
            ofl_map_any(&space->states, source_of(assignment).range, OFL_DIRTY));
}

/* Between `packed`, in the packed buffer, and `count` runs from `start`, shared among the mover's
 * blocks. */
static void move_runs(struct ofl_space *space, const struct ofl_footprint *shape, uintptr_t start,
                      size_t count, uintptr_t packed, bool unpack)
{
    struct offload_move move = {.packed = packed,
                                .movement = unpack ? OFFLOAD_UNPACK : OFFLOAD_PACK};
    size_t share = ofl_divide_up(count, OFFLOAD_MAX_PIECES);
    unsigned used = 0;
    for (size_t first = 0; first < count; first += share)
        move.pieces[used++] = (struct offload_piece){
            ofl_mirror(space, start + first * shape->period), shape->run,
            ofl_min(share, count - first), shape->period, first * ofl_packed_size(shape->run)};
    space->device->launch(space->compute_stream, space->mover, (struct ofl_grid){used, 1}, &move);
}

static bool is_packed(const struct ofl_footprint *footprint)
{
    return footprint->period && footprint->period <= UINT32_MAX && footprint->run < LONG_RUN;
}

static void assign(struct ofl_space *space, const struct ofl_assignment *assignment)
{
    const struct ofl_device *device = space->device;
    const struct ofl_footprint *to = &assignment->to;
    bool packs = is_packed(to);
    size_t runs = ofl_run_count(to), at_once = packs ? OFL_SLICE / ofl_packed_size(to->run) : 1;
    for (size_t first = 0; first < runs; first += at_once) {
        size_t count = ofl_min(at_once, runs - first), offset = first * to->period;
        uintptr_t target = packs ? space->packed : ofl_mirror(space, to->range.lo + offset);
        if (!assignment->from)
            device->fill(space->compute_stream, target, assignment->byte,
                         packs ? count * ofl_packed_size(to->run) : to->run);
        else if (packs)
            move_runs(space, to, assignment->from + offset, count, target, false);
        else
            device->copy(space->compute_stream, target,
                         ofl_mirror(space, assignment->from + offset), to->run);
        if (packs)
            move_runs(space, to, to->range.lo + offset, count, target, true);
    }
}

static void swap_bytes(struct ofl_space *space, uintptr_t a, uintptr_t b, size_t size)
{
    for (size_t at = 0; at < size; at += OFL_SLICE) {
        size_t part = ofl_min(OFL_SLICE, size - at);
        uintptr_t one = ofl_mirror(space, a + at), other = ofl_mirror(space, b + at);
        space->device->copy(space->compute_stream, space->packed, one, part);
        space->device->copy(space->compute_stream, one, other, part);
        space->device->copy(space->compute_stream, other, space->packed, part);
    }
}

static void swap(struct ofl_space *space, const struct ofl_assignment *assignment)
{
    const struct ofl_footprint *to = &assignment->to;
    const uintptr_t halves[] = {space->packed, space->packed + OFL_SLICE / 2};
    size_t runs = ofl_run_count(to),
           at_once = is_packed(to) ? OFL_SLICE / 2 / ofl_packed_size(to->run) : 1;
    for (size_t first = 0; first < runs; first += at_once) {
        const uintptr_t starts[] = {to->range.lo + first * to->period,
                                    assignment->from + first * to->period};
        size_t count = ofl_min(at_once, runs - first);
        if (!is_packed(to)) {
            swap_bytes(space, starts[0], starts[1], to->run);
            continue;
        }
        for (int side = 0; side < 2; side++)
            move_runs(space, to, starts[side], count, halves[side], false);
        for (int side = 0; side < 2; side++)
            move_runs(space, to, starts[side], count, halves[!side], true);
    }
}

/* In an order that overwrites no part of the source before it has been read. */
static void move_over(struct ofl_space *space, const struct ofl_assignment *assignment)
{
    size_t size = ofl_size(assignment->to.range);
    uintptr_t to = assignment->to.range.lo, from = assignment->from;
    for (size_t done = 0, part; done < size; done += part) {
        part = ofl_min(OFL_SLICE, size - done);
        size_t at = to < from ? done : size - done - part;
        space->device->copy(space->compute_stream, space->packed, ofl_mirror(space, from + at),
                            part);
        space->device->copy(space->compute_stream, ofl_mirror(space, to + at), space->packed, part);
    }
}

bool ofl_assign_on_device(struct ofl_space *space, const struct ofl_assignment *assignments,
                          size_t count)
{
    struct ofl_footprint items[2 * OFFLOAD_MOST_ASSIGNMENTS];
    ofl_footprints footprints = {items, 0, sizeof items / sizeof *items};
    bool saves = false;
    ofl_check_mapped_files(space);
    for (size_t k = 0; k < count; k++) {
        if (!belongs_on_device(space, &assignments[k]))
            return false;
        saves = saves || saves_a_transfer(space, &assignments[k]);
        items[footprints.count++] = assignments[k].to;
        if (assignments[k].kind == OFL_SWAP)
            items[footprints.count - 1].flags |= OFL_FOOTPRINT_READ;
        if (assignments[k].from)
            items[footprints.count++] = source_of(&assignments[k]);
    }
    bool overlap = !are_independent(&footprints);
    /* A host that shifts data of its own, as in an insertion sort, will soon read it again. */
    if (overlap && !(count == 1 && assignments->kind == OFL_MOVE &&
                     is_mostly(space, source_of(assignments).range, OFL_DIRTY)))
        return false;
    if (!saves || !ofl_device_acquire(space, &footprints))
        return false;
    for (size_t k = 0; k < count; k++) {
        if (overlap)
            move_over(space, &assignments[k]);
        else if (assignments[k].kind == OFL_SWAP)
            swap(space, &assignments[k]);
        else
            assign(space, &assignments[k]);
    }
    ofl_device_commit(space, &footprints);
    return true;
}
