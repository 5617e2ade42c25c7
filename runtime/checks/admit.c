/* Evaluates a region's checks, and says which way the run must go. */
#include "checks/admit.h"

#include <stdlib.h>

#include "base/ranks.h"
#include "base/threads.h"
#include "checks/library_state.h"
#include "checks/status.h"
#include "exec/cpu.h"
#include "memory/stack.h"
#include "placement/place.h"

static const struct offload_check *failed_check(struct ofl_run *run, struct offload_checks checks)
{
    return ofl_recall_checks(run->memo, &run->frame, checks)
               ? NULL
               : ofl_failed_check(&run->frame, &run->state->program, checks);
}

static enum ofl_admission refuse(struct ofl_run *run, const struct offload_check *check)
{
    const struct offload_access *accesses = run->region->summary.accesses;
    if (check->kind == OFFLOAD_CHECK_DISJOINT || check->kind == OFFLOAD_CHECK_DISJOINT_OR_SAME)
        ofl_tell_in_order(run, "'%s' on line %d may overlap '%s' on line %d",
                          accesses[check->a].name, accesses[check->a].line, accesses[check->b].name,
                          accesses[check->b].line);
    else if (check->kind == OFFLOAD_CHECK_FITS)
        ofl_tell_in_order(run, "each iteration needs a variable-length array that is too long");
    else if (check->kind == OFFLOAD_CHECK_READABLE)
        ofl_tell_in_order(run, "'%s' on line %d ends before the loop does", accesses[check->a].name,
                          accesses[check->a].line);
    else
        ofl_tell_in_order(
            run,
            "with these bounds its counter wraps around, or its iterations depend on each other");
    return OFL_REFUSED;
}

static bool has_list(struct offload_checks checks)
{
    return checks.count > 0;
}

/* Whether the functions that it calls keep the iterations apart. */
static bool clears_calls(struct ofl_run *run)
{
    const struct offload_tracking *tracking = &run->region->tracking;
    if (!has_list(tracking->by_mod_ref) && !has_list(tracking->by_closure))
        return true;
    if (has_list(tracking->by_mod_ref) && !failed_check(run, tracking->by_mod_ref))
        return true;
    run->calls_write_slices =
        has_list(tracking->by_slices) && !failed_check(run, tracking->by_slices);
    return run->calls_write_slices ||
           (has_list(tracking->by_closure) && ofl_affords_checks(run, tracking->by_closure) &&
            !failed_check(run, tracking->by_closure));
}

/* Whether another thread or process may use the run's atomic objects meanwhile. */
static bool may_share_atomics(struct ofl_run *run)
{
    if (!ofl_is_only_thread())
        return true;
    ofl_footprints footprints = ofl_footprints_of(run, 0, run->trips);
    bool is_shared = false;
    for (const struct ofl_footprint *footprint = footprints.items;
         footprint < footprints.items + footprints.count; footprint++)
        is_shared |= (footprint->flags & OFL_FOOTPRINT_TRANSIENT) &&
                     !ofl_is_on_stack(footprint->range.hi - 1);
    free(footprints.items);
    return is_shared;
}

/* Only on the host are the operations atomic with the others'.  And one that publishes or awaits
 * data does so for the iterations before or after its own too. */
static bool admit_atomics(struct ofl_run *run)
{
    const struct ofl_program *program = &run->state->program;
    if (run->region->exclusive_line && may_share_atomics(run)) {
        ofl_tell_in_order(run,
                          "the construct on line %d may have to exclude another thread or process",
                          run->region->exclusive_line);
        return false;
    }
    if (!program->atomic || !(ofl_has_mpi || may_share_atomics(run)))
        return true;
    if (program->synchronises) {
        ofl_tell_in_order(
            run, "the atomic operation on line %d may synchronise with another thread or process",
            program->atomic->line);
        return false;
    }
    if (run->frame.space)
        ofl_flush(run->frame.space);
    run->shares_atomics = true;
    return true;
}

enum ofl_admission ofl_admit(struct ofl_run *run)
{
    const struct offload_tracking *tracking = &run->region->tracking;
    const struct offload_call *unresolved = run->state->program.unresolved;
    run->version = run->region->versions;
    if (unresolved) {
        ofl_tell_in_order(run,
                          "'%s', called on line %d, has no device code; it is not built with the "
                          "plugin, or does what a GPU cannot",
                          unresolved->name, unresolved->line);
        return OFL_REFUSED;
    }
    if (ofl_needs_status(run) || !admit_atomics(run))
        return OFL_REFUSED;
    if (run->state->program.reads_library_state && !ofl_update_library_state(run))
        return OFL_REFUSED;
    if (!ofl_affords_checks(run, run->region->checks) ||
        !ofl_affords_checks(run, tracking->hopes)) {
        ofl_record_reason(run->state->record, "checking its pointers costs more than threads save");
        return OFL_REFUSED;
    }
    const struct offload_check *failed = failed_check(run, run->region->checks);
    if (failed)
        return refuse(run, failed);
    if (!clears_calls(run))
        return tracking->speculation ? OFL_TO_SPECULATE : OFL_REFUSED;
    const struct offload_check *dashed = failed_check(run, tracking->hopes);
    if (!dashed && !tracking->has_unproved)
        return OFL_ADMITTED;
    if (tracking->inspector.region && !(failed = failed_check(run, tracking->inspector.checks)))
        return dashed ? OFL_TO_INSPECT_ALL : OFL_TO_INSPECT;
    return tracking->speculation ? OFL_TO_SPECULATE : refuse(run, failed ? failed : dashed);
}

void ofl_choose_version(struct ofl_run *run, bool shares_no_updates)
{
    const struct offload_loop_version *last =
        run->region->versions + run->region->version_count - 1;
    /* The last has no checks, and keeps each iteration's output in order. */
    run->version = run->state->program.prints ? last : run->region->versions;
    while (run->version < last &&
           (((run->version->flags & OFFLOAD_NEEDS_CENSUS) && !shares_no_updates) ||
            !ofl_affords_checks(run, run->version->checks) ||
            failed_check(run, run->version->checks)))
        run->version++;
    atomic_store_explicit(&run->state->last_version, (int)(run->version - run->region->versions),
                          memory_order_relaxed);
}
