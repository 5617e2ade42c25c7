/* The life of a run: evaluate, check, place, execute, deliver the results. */
#include "entry/run.h"

#include "base/openmp.h"
#include "base/settings.h"
#include "base/spare_stack.h"
#include "base/threads.h"
#include "base/trace.h"
#include "checks/admit.h"
#include "checks/inspect.h"
#include "entry/pieces.h"
#include "exec/attempt.h"
#include "exec/combine.h"
#include "exec/math_errors.h"
#include "exec/output.h"
#include "memory/stack.h"
#include "placement/laps.h"
#include "placement/place.h"
#include "placement/shortcuts.h"
#include "verify/verify.h"

#define WAVE_WORK 4e4 /* operations, which take a CPU several times as long as a launch takes */

static bool has_failed(const struct ofl_run *run)
{
    return run->control.verdict || run->has_faulted || run->control.stop || ofl_is_vetoed(run);
}

static void tell_failure(const struct ofl_run *run)
{
    const struct offload_tracking *tracking = &run->region->tracking;
    unsigned conflicts = run->control.verdict >> OFFLOAD_FIRST_SITE;
    int site = conflicts ? __builtin_ctz(conflicts) : 0;
    if (run->is_skewed)
        ofl_tell_in_order(run, "too many of its iterations go to one element of '%s' on line %d",
                          tracking->sites->name, (int)tracking->sites->line);
    else if (conflicts && site < tracking->site_count)
        ofl_tell_in_order(run, "its iterations meet in '%s' on line %d", tracking->sites[site].name,
                          (int)tracking->sites[site].line);
    else if (conflicts && run->region->summary.call_count)
        ofl_tell_in_order(run, "its iterations meet in what '%s', called on line %d, touches",
                          run->region->summary.calls->name, run->region->summary.calls->line);
    else if (conflicts || run->has_faulted)
        ofl_tell_in_order(run, "an iteration failed or did not end when it ran out of order");
    else
        ofl_tell_in_order(run, "%s", run->region->veto);
}

/* Returns false if nothing has changed, and in the child process that verification starts to run
 * the loop as written. */
static bool execute(struct ofl_run *run, bool verify)
{
    ofl_fill_kernel_args(run);
    ofl_start_results(run);
    struct ofl_verification *verification = NULL;
    if (verify && !(verification = ofl_begin_verification(run)))
        return false;
    ofl_open_output(run);
    run->is_demanded = ofl_is_demanded(run);
    ofl_place_and_run(run);
    bool is_done = !run->is_declined && !has_failed(run);
    if (!run->is_declined && !run->control.stop)
        ofl_note_outcome(&run->state->whole->checking, is_done);
    if (!run->is_declined && !is_done) {
        if (!run->control.stop)
            tell_failure(run);
        ofl_discard_output(run);
    }
    ofl_close_output(run);
    ofl_deliver_errors(run, is_done);
    if (is_done)
        ofl_deliver_results(run);
    if (verification)
        ofl_end_verification(verification, is_done);
    return is_done;
}

static bool speculate(struct ofl_run *run, struct ofl_tags *tags, bool verify)
{
    ofl_turn_speculative(run);
    if (!ofl_gains_by_speculation(run))
        return false;
    *tags = ofl_plan_tags(run, OFL_TAG_ALL);
    if (!ofl_set_up_tags(tags)) {
        ofl_tell_in_order(run, "there is no memory for checking that its iterations do not meet");
        return false;
    }
    run->tags = tags;
    run->side = OFFLOAD_GPU;
    return execute(run, verify);
}

static bool check_and_execute(struct ofl_run *run, struct ofl_tags *tags, bool verify)
{
    if (ofl_is_backing_off(&run->state->checking)) {
        ofl_record_reason(run->state->record, "its iterations depended on each other of late");
        return false;
    }
    enum ofl_admission admission = ofl_admit(run);
    if (admission == OFL_REFUSED)
        return false;
    if (!run->region->marked && ofl_work(run) < WAVE_WORK * (double)ofl_count_waves(run)) {
        ofl_record_reason(run->state->record, "its wavefronts are too short");
        return false;
    }
    if (run->version->flags & OFFLOAD_IDLE) {
        ofl_fill_kernel_args(run);
        return true;
    }
    if (admission == OFL_TO_SPECULATE)
        return speculate(run, tags, verify);
    if (admission != OFL_ADMITTED &&
        !ofl_inspect(run, admission == OFL_TO_INSPECT ? OFL_TAG_UNPROVED : OFL_TAG_TRACKED, tags)) {
        const struct offload_region *speculation = run->region->tracking.speculation;
        if (run->control.verdict && speculation &&
            (speculation->versions->flags & OFFLOAD_GROUPS)) {
            ofl_free_tags(run, tags);
            run->control = (struct offload_control){0};
            run->tags = NULL;
            return speculate(run, tags, verify);
        }
        if (run->control.verdict) {
            tell_failure(run);
            ofl_note_outcome(&run->state->checking, false);
        }
        return false;
    }
    ofl_choose_version(run, ofl_take_census(run));
    return execute(run, verify);
}

static void close_run(const struct ofl_run *run, bool has_run, double start)
{
    if (run->frame.space && !ofl_settings()->promote)
        ofl_flush(run->frame.space);
    ofl_leave_run(run);
    if (!has_run || !ofl_settings()->measures)
        return;
    double end = ofl_now();
    run->state->record->nanoseconds += (uint64_t)(1e9 * (end - start));
    ofl_trace(OFL_TRACK_REGIONS, run->state->site, start, end, run->trips);
}

/* Returns the GPU's. */
static uint64_t count_iterations(const struct ofl_run *run, bool taken)
{
    struct ofl_region_record *record = run->state->record;
    uint64_t done = run->control.stop ? ~run->control.stop + 1 : run->trips;
    uint64_t on_gpu = taken || run->control.stop ? ofl_min(run->gpu_iterations, done) : 0;
    if (taken && (run->version->flags & OFFLOAD_IDLE))
        return 0;
    record->gpu_iterations += on_gpu;
    record->cpu_iterations += done - on_gpu;
    return on_gpu;
}

struct ofl_ending ofl_run_one(struct offload_region *region, uint64_t *kernel_args,
                              int *program_errno, bool is_whole)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run;
    struct ofl_tags tags = {0};
    bool verify = is_whole && ofl_settings()->verify;
    double start = ofl_settings()->measures ? ofl_now() : 0;
    ofl_open_run(&run, region, kernel_args, values);
    run.program_errno = program_errno;
    bool is_replaced = region->has_stand_in && run.state->program.unresolved;
    run.state->record->runs += !is_replaced;
    bool taken = run.trips && !is_replaced && (!is_whole || ofl_begin_lap(&run)) &&
                 check_and_execute(&run, &tags, verify);
    ofl_free_tags(&run, &tags);
    uint64_t on_gpu = is_replaced ? 0 : count_iterations(&run, taken);
    if (!taken && !run.control.stop && ofl_work(&run) >= OFFLOAD_LEAST_WORK && !verify)
        run.state->ran_long_in_order = true;
    close_run(&run, taken || run.control.stop, start);
    return (struct ofl_ending){taken, ~run.control.stop, !run.has_faulted && !run.control.verdict,
                               on_gpu};
}

static void count_shortcut(const struct ofl_run *run, struct ofl_region_record *record)
{
    record->runs++;
    record->gpu_iterations += run->gpu_iterations;
    record->cpu_iterations += run->trips - run->gpu_iterations;
}

/* A fusion counts as a run of each member, and its time goes to the first. */
static bool run_shortcut(struct offload_region *region, uint64_t *kernel_args, int *program_errno)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run;
    double start = ofl_settings()->measures ? ofl_now() : 0;
    ofl_open_run(&run, region, kernel_args, values);
    run.program_errno = program_errno;
    bool taken = run.trips && ofl_admit(&run) == OFL_ADMITTED && execute(&run, false);
    ofl_note_outcome(&run.state->shortcut, taken);
    close_run(&run, taken, start);
    if (!taken)
        return false;
    count_shortcut(&run, run.state->record);
    for (struct offload_region *const *member = region->fused; member && *member; member++) {
        struct ofl_region_record *record = ofl_state_of(*member)->record;
        if (member == region->fused)
            run.state->record->part_of = record;
        count_shortcut(&run, record);
        ofl_record_reason(record, "it was fused with its neighbours");
    }
    ofl_end_turn(true);
    return true;
}

/* For a loop whose team waits, so that its data cannot stay on the GPU. */
static bool outruns_team(struct offload_region *region, uint64_t *kernel_args)
{
    ofl_supply(region, kernel_args, INT64_MAX, NULL);
    for (int k = 0; k < region->split.piece_count; k++)
        if (outruns_team(region->split.pieces[k], (uint64_t *)kernel_args[k]))
            return true;
    if (region->split.piece_count)
        return false;
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run;
    ofl_open_run(&run, region, kernel_args, values);
    run.version = region->versions;
    bool outruns = run.trips && ofl_outruns_team(&run);
    ofl_leave_run(&run);
    return outruns;
}

enum { LEAST_STACK = 20 * 1024 }; /* for the runtime's own frames */

static void tell_of_stack(void *argument)
{
    struct offload_region *region = argument;
    struct ofl_region_state *state = ofl_state_of(region);
    state->record->runs++;
    ofl_record_reason(state->record, "its stack is too small for the runtime");
    if (region->marked)
        ofl_tell(state, "this loop runs in order on the host: it needs %d KiB of free stack",
                 LEAST_STACK / 1024);
}

uint64_t ofl_runs_for_teams;

bool ofl_run_region(struct offload_region *region, uint64_t *kernel_args, int *program_errno)
{
    if (ofl_stack_room() < LEAST_STACK) {
        if (!region->shortcut)
            ofl_call_on_spare_stack(tell_of_stack, region);
        return false;
    }
    if (region->shortcut)
        return ofl_may_take_shortcut(region) && run_shortcut(region, kernel_args, program_errno);
    if (ofl_skips_run(region))
        return false;
    bool is_for_team = ofl_is_team_waiting();
    if (is_for_team && !outruns_team(region, kernel_args))
        return false;
    bool taken = region->split.piece_count
                     ? ofl_run_pieces(region, kernel_args, program_errno)
                     : ofl_run_one(region, kernel_args, program_errno, true).is_done;
    ofl_end_turn(taken);
    if (is_for_team && taken)
        ofl_runs_for_teams++;
    return taken;
}

bool ofl_would_run_in_order(struct offload_region *region)
{
    struct ofl_region_state *state = ofl_state_of(region);
    return state->ran_long_in_order || state->program.unresolved;
}

void ofl_count_host_run(struct offload_region *region, uint64_t iterations)
{
    struct ofl_region_record *record = ofl_state_of(region)->record;
    record->runs++;
    record->cpu_iterations += iterations;
}
