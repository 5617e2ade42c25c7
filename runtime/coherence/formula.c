/* A launch costs a tenth of a miss.  But misses widen, and a host that has waited once waits no
 * more. So only the first few assignments after a region go to the device, and only while it is
 * busy. */
#include "coherence/formula.h"

#include <stddef.h>

#include "base/raw.h"
#include "coherence/coherence.h"
#include "memory/allocations.h"

enum { MOST_BETWEEN_REGIONS = 8 };

static struct ofl_range cell_at(uintptr_t address, const struct offload_step *step)
{
    return (struct ofl_range){address,
                              address + (step->is_single ? sizeof(float) : sizeof(double))};
}

bool ofl_may_suit_device(const struct ofl_space *space, const struct offload_formula *formula)
{
    if (space->formulas >= MOST_BETWEEN_REGIONS)
        return false;
    bool is_marked = !ofl_passes_filter(
        &space->filter, ofl_range_at((const void *)formula->target, 0), OFFLOAD_MARK_READ);
    for (int k = offload_count_steps(formula->steps, OFFLOAD_FORMULA_STEPS); !is_marked && k--;)
        is_marked =
            formula->steps[k].kind == OFFLOAD_STEP_LOAD &&
            !ofl_passes_filter(&space->filter, cell_at(formula->steps[k].word, &formula->steps[k]),
                               OFFLOAD_MARK_READ);
    return is_marked;
}

/* A small object is probably a variable, which the host will read soon. */
static bool may_stay_on_device(struct ofl_range cell)
{
    struct ofl_allocation allocation;
    return ofl_allocation_at(cell.lo, &allocation) && !allocation.flags &&
           ofl_size(allocation.range) >= OFFLOAD_SMALLEST_GLUE;
}

/* What the host has current is passed by value. */
static void translate(const struct ofl_space *space, struct offload_step *step,
                      ofl_footprints *footprints)
{
    struct ofl_range cell = cell_at(step->word, step);
    if (ofl_map_any(&space->states, cell, OFL_DIRTY)) {
        footprints->items[footprints->count++] =
            (struct ofl_footprint){.range = cell, .flags = OFL_FOOTPRINT_READ};
        step->word = ofl_mirror(space, cell.lo);
    } else {
        step->kind = OFFLOAD_STEP_PUSH;
        ofl_raw_copy(&step->word, (const void *)cell.lo, ofl_size(cell));
    }
}

bool ofl_evaluate_on_device(struct ofl_space *space, const struct offload_formula *formula)
{
    ofl_check_mapped_files(space);
    int count = offload_count_steps(formula->steps, OFFLOAD_FORMULA_STEPS);
    struct ofl_range target = cell_at(formula->target, &formula->steps[count - 1]);
    struct ofl_footprint items[OFFLOAD_FORMULA_STEPS + 1];
    ofl_footprints footprints = {items, 0, sizeof items / sizeof *items};
    struct offload_move move = {.formula.target = ofl_mirror(space, target.lo),
                                .mailbox = space->mailbox_on_device,
                                .scratch = space->scratch};
    bool sets_errno = false, is_aligned = target.lo % ofl_size(target) == 0;
    space->formulas++;
    if (!space->kernels_running || !space->mover || space->is_closed || !may_stay_on_device(target))
        return false;
    for (int k = 0; k < count; k++) {
        struct offload_step *step = &move.formula.steps[k];
        *step = formula->steps[k];
        sets_errno |= step->kind == OFFLOAD_STEP_ROOT_WITH_ERRNO;
        if (step->kind == OFFLOAD_STEP_LOAD) {
            is_aligned &= step->word % ofl_size(cell_at(0, step)) == 0;
            translate(space, step, &footprints);
        }
    }
    if (!is_aligned || (!footprints.count && !ofl_map_any(&space->states, target, OFL_DIRTY)))
        return false;
    items[footprints.count++] = (struct ofl_footprint){
        target, OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT, ofl_size(target), 0};
    if (!ofl_device_acquire(space, &footprints))
        return false;
    if (sets_errno)
        move.errors = ofl_defer_errno(space, &space->saved_errno, false);
    space->device->enqueue(space->compute_stream, space->mover, (struct ofl_grid){1, 1}, &move,
                           offsetof(struct offload_move, pieces));
    ofl_device_commit(space, &footprints);
    return true;
}
