/* The pieces run in turn over the same iterations, and all of them run or none does.
 *
 * A loop that resumes runs in windows.  One ends early at an iteration that stops, which the host
 * then runs as written.  Windows grow, so that an early exit does not pay for the whole range. */
#include "entry/pieces.h"

#include <stdlib.h>

#include "base/settings.h"
#include "checks/admit.h"
#include "coherence/coherence.h"
#include "entry/run.h"
#include "exec/workspace.h"
#include "memory/heap.h"
#include "placement/laps.h"
#include "placement/place.h"
#include "verify/verify.h"

#define TEMPORARY_BYTES (256 * OFL_MIB) /* of one window */

/* In operations: what the host tries by itself, the first window, and one that repays a stop. */
enum { TRIAL_WORK = 1 << 16, FIRST_WORK = 1 << 21, PAYING_WORK = 1 << 18 };
enum { FIRST_WINDOW = 1024, GROWTH = 8, PAYING_ITERATIONS = 64 };
enum { TOLERATED_SHORT_RUNS = 4, LONGEST_BUDGET_SHIFT = 40 };

struct whole {
    struct offload_region *region;
    const struct offload_split *split;
    uint64_t *kernel_args;
    int *program_errno;
    struct ofl_run run; /* it is left between the steps */
    uint64_t trips;     /* of this window */
    uintptr_t *temporaries;
    double work;             /* of one iteration */
    uint64_t gpu_iterations; /* of this window, in the piece that had most */
};

static uint64_t *args_of_piece(const struct whole *whole, int k)
{
    return (uint64_t *)whole->kernel_args[k];
}

void ofl_supply(const struct offload_region *region, uint64_t *kernel_args, uint64_t limit,
                const uintptr_t *temporaries)
{
    for (const struct offload_supplied *supplied = region->supplied;
         supplied < region->supplied + region->supplied_count; supplied++)
        kernel_args[supplied->kernel_arg] = supplied->temporary == OFFLOAD_NONE ? limit
                                            : temporaries ? temporaries[supplied->temporary]
                                                          : 0;
    for (int k = 0; k < region->split.piece_count; k++)
        ofl_supply(region->split.pieces[k], (uint64_t *)kernel_args[k], limit, temporaries);
    const struct offload_inspector *inspectors[] = {&region->tracking.inspector,
                                                    &region->tracking.census};
    for (int k = 0; k < 2; k++)
        if (inspectors[k]->region)
            ofl_supply(inspectors[k]->region, (uint64_t *)kernel_args[inspectors[k]->kernel_arg],
                       limit, temporaries);
}

/* Evaluates the whole loop for at most so many iterations. */
static void narrow(struct whole *whole, uint64_t limit)
{
    ofl_supply(whole->region, whole->kernel_args, limit, whole->temporaries);
    ofl_open_run(&whole->run, whole->region, whole->kernel_args, whole->run.frame.values);
    ofl_leave_run(&whole->run);
    whole->trips = whole->run.trips;
    whole->work = (double)ofl_max(ofl_value(&whole->run.frame, whole->region->work).hi, 1);
}

static double work_of_piece(const struct whole *whole, int k)
{
    struct ofl_interval values[whole->split->pieces[k]->summary.expression_count + 1];
    struct ofl_run run;
    ofl_open_run(&run, whole->split->pieces[k], args_of_piece(whole, k), values);
    ofl_leave_run(&run);
    return ofl_work(&run);
}

/* The piece with the most work stands for the whole loop, which is timed against itself as written.
 */
static bool begin_lap(struct whole *whole)
{
    struct ofl_region_state *state = whole->run.state;
    if (ofl_is_demanded(&whole->run))
        return true;
    if (!state->main_piece) {
        int most = 0;
        for (int k = 1; k < whole->split->piece_count; k++)
            most = work_of_piece(whole, k) > work_of_piece(whole, most) ? k : most;
        state->main_piece = most + 1;
    }
    int k = state->main_piece - 1;
    struct ofl_interval values[whole->split->pieces[k]->summary.expression_count + 1];
    struct ofl_run run;
    ofl_open_run(&run, whole->split->pieces[k], args_of_piece(whole, k), values);
    bool is_offered = !run.trips || ofl_begin_lap(&run);
    ofl_leave_run(&run);
    return is_offered;
}

static bool checks_hold(struct ofl_run *run)
{
    return ofl_is_point(ofl_value(&run->frame, run->region->summary.trips)) &&
           ofl_admit(run) == OFL_ADMITTED;
}

enum admission { REFUSED, EMPTY, ADMITTED };

static enum admission admission_of(struct offload_region *region, uint64_t *kernel_args)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct ofl_run run;
    ofl_open_run(&run, region, kernel_args, values);
    enum admission admission = !checks_hold(&run) ? REFUSED : run.trips ? ADMITTED : EMPTY;
    ofl_leave_run(&run);
    return admission;
}

static bool refuse(struct whole *whole)
{
    whole->run.state->ran_long_in_order = whole->trips > 1;
    return false;
}

static bool admit_whole(struct whole *whole)
{
    return admission_of(whole->region, whole->kernel_args) == ADMITTED || refuse(whole);
}

/* Those that can no longer be refused once the first of them has run. */
static bool admit_later_pieces(struct whole *whole, enum admission *admissions)
{
    for (int k = whole->split->refusable; k < whole->split->piece_count; k++)
        if ((admissions[k] = admission_of(whole->split->pieces[k], args_of_piece(whole, k))) ==
            REFUSED)
            return refuse(whole);
    return true;
}

/* An iteration that stops ends the window.  A search need not run again up to there, unless its
 * calls may set errno. */
static bool run_piece(struct whole *whole, int k)
{
    bool only_searches = k == 0 && (whole->split->flags & OFFLOAD_SEARCHES) &&
                         !(whole->split->pieces[0]->status & OFFLOAD_ERRNO);
    while (whole->trips) {
        struct ofl_ending ending = ofl_run_one(whole->split->pieces[k], args_of_piece(whole, k),
                                               whole->program_errno, false);
        if (!ending.is_done && k >= whole->split->refusable)
            ofl_die("%s: internal error: part of this loop has run, and the rest fails its checks",
                    whole->run.state->site);
        whole->gpu_iterations = ofl_max(whole->gpu_iterations, ending.gpu_iterations);
        if (ending.stop == UINT64_MAX)
            return ending.is_done;
        ofl_supply(whole->region, whole->kernel_args, whole->trips = ending.stop,
                   whole->temporaries);
        if (only_searches && ending.is_first)
            return whole->trips;
    }
    return false;
}

static bool run_refusable(struct whole *whole)
{
    for (int k = 0; k < whole->split->refusable; k++)
        if (!run_piece(whole, k))
            return false;
    return true;
}

static bool run_admitted(struct whole *whole, const enum admission *admissions)
{
    for (int k = whole->split->refusable; k < whole->split->piece_count; k++)
        if (admissions[k] == ADMITTED && !run_piece(whole, k))
            return false;
    return true;
}

/* Verification compares the whole loop. */
static bool run_at_once(struct whole *whole)
{
    enum admission admissions[whole->split->piece_count];
    struct ofl_verification *verification = NULL;
    if (!begin_lap(whole) || !admit_whole(whole) || !admit_later_pieces(whole, admissions)) {
        ofl_count_host_run(whole->region, whole->trips);
        return false;
    }
    if (ofl_settings()->verify) {
        whole->run.state->record->runs++;
        ofl_enter_run(&whole->run);
        verification = ofl_begin_verification(&whole->run);
        ofl_leave_run(&whole->run);
        if (!verification)
            return false;
    }
    bool is_done = run_admitted(whole, admissions);
    if (verification) {
        ofl_enter_run(&whole->run);
        ofl_end_verification(verification, is_done);
        ofl_leave_run(&whole->run);
    }
    return is_done;
}

/* ---- Windows ---- */

static uint64_t bytes_of_temporary(const struct whole *whole, int k)
{
    int64_t bytes = ofl_value(&whole->run.frame, whole->split->temporaries[k]).hi;
    return bytes > 0 ? (uint64_t)bytes : 1;
}

static uint64_t most_with_temporaries(const struct whole *whole)
{
    uint64_t bytes = 0;
    for (int k = 0; k < whole->split->temporary_count; k++)
        bytes += ofl_min(bytes_of_temporary(whole, k), TEMPORARY_BYTES + 1);
    return bytes ? TEMPORARY_BYTES / bytes : INT64_MAX;
}

static bool run_window(struct whole *whole)
{
    enum admission admissions[whole->split->piece_count];
    uintptr_t temporaries[whole->split->temporary_count + 1];
    size_t bytes = 0;
    for (int k = 0; k < whole->split->temporary_count; k++) {
        temporaries[k] = bytes;
        bytes += ofl_divide_up(whole->trips * bytes_of_temporary(whole, k), OFL_PAGE) * OFL_PAGE;
    }
    struct ofl_range room = bytes ? ofl_take_workspace(bytes) : (struct ofl_range){0, 0};
    if (ofl_size(room) < bytes) {
        ofl_tell_in_order(&whole->run, "there is no memory for what passes between its parts");
        return false;
    }
    for (int k = 0; k < whole->split->temporary_count; k++)
        temporaries[k] += room.lo;
    ofl_add_heap_block(room);
    ofl_supply(whole->region, whole->kernel_args, whole->trips, whole->temporaries = temporaries);
    bool is_done = admit_whole(whole) && run_refusable(whole) &&
                   admit_later_pieces(whole, admissions) && run_admitted(whole, admissions);
    whole->temporaries = NULL;
    if (bytes) {
        ofl_enter_run(&whole->run);
        if (whole->run.frame.space) {
            ofl_await_kernels(whole->run.frame.space);
            ofl_forget(whole->run.frame.space, room);
        }
        ofl_leave_run(&whole->run);
    }
    ofl_drop_heap_block(room);
    ofl_return_workspace(room);
    return is_done;
}

static uint64_t first_window(const struct whole *whole)
{
    return ofl_max(FIRST_WINDOW, (uint64_t)(FIRST_WORK / whole->work));
}

/* Stops that come close together leave the host ever more iterations to run by itself. */
static void note_stop(struct whole *whole, struct offload_progress *progress)
{
    bool has_paid = ofl_is_demanded(&whole->run)
                        ? whole->trips >= PAYING_ITERATIONS
                        : (double)whole->trips * whole->work >= PAYING_WORK;
    progress->short_runs = has_paid ? 0 : progress->short_runs + 1;
    progress->window = ofl_max(first_window(whole), 2 * whole->trips);
    progress->budget = progress->short_runs <= TOLERATED_SHORT_RUNS
                           ? 1
                           : UINT64_C(1) << ofl_min(2 * progress->short_runs, LONGEST_BUDGET_SHIFT);
    if (progress->short_runs == TOLERATED_SHORT_RUNS + 1)
        ofl_tell_in_order(&whole->run, "too many of its iterations reach %s", whole->split->stop);
}

/* The report has one row for the loop, in which each iteration counts once. */
static struct ofl_region_record *gather_records(const struct whole *whole)
{
    struct ofl_region_record *own = whole->run.state->record, *row = own;
    if (whole->split->replaces)
        own->part_of = row = ofl_state_of(whole->split->replaces)->record;
    for (int k = 0; k < whole->split->piece_count; k++)
        ofl_state_of(whole->split->pieces[k])->record->part_of = row;
    return row;
}

/* Nothing tells when the host leaves a loop early, so then only its first iteration counts. */
static void count_on_host(const struct whole *whole, struct ofl_region_record *row,
                          uint64_t iterations)
{
    row->cpu_iterations +=
        whole->split->flags & OFFLOAD_ENDS_EARLY ? ofl_min(iterations, 1) : iterations;
}

static bool resume(struct whole *whole)
{
    struct ofl_region_record *row = gather_records(whole);
    struct offload_progress *progress =
        (struct offload_progress *)args_of_piece(whole, whole->split->piece_count);
    struct ofl_region_state *state = whole->run.state;
    bool is_demanded = ofl_is_demanded(&whole->run) || ofl_settings()->shuffle;
    uint64_t most = most_with_temporaries(whole), all = whole->trips;
    row->runs++;
    if (!most || ((whole->split->flags & OFFLOAD_MARGINAL) && !is_demanded)) {
        ofl_record_reason(row, "too little of it is parallel to pay");
        count_on_host(whole, row, all);
        return false;
    }
    if (!progress->window && !(whole->split->flags & OFFLOAD_ENDS_EARLY)) {
        if (!begin_lap(whole)) {
            count_on_host(whole, row, all);
            return false;
        }
        progress->window = INT64_MAX;
    } else if (!progress->window) {
        progress->window = ofl_max(first_window(whole), state->last_reach);
        if (!is_demanded && !whole->run.frame.space && whole->work < TRIAL_WORK) {
            progress->budget = (uint64_t)(TRIAL_WORK / whole->work);
            ofl_record_reason(row, "the host tries the first iterations, in case it ends early");
            count_on_host(whole, row, 1);
            return false;
        }
    }
    if (ofl_settings()->verify && !atomic_exchange(&state->told_unverified, true))
        ofl_say("%s: this loop is not verified, since the host runs a part of it", state->site);
    narrow(whole, ofl_min(progress->window, most));
    uint64_t planned = whole->trips;
    bool is_done = run_window(whole);
    if (!is_done && whole->trips) {
        count_on_host(whole, row, all);
        return false;
    }
    uint64_t reached = whole->trips + (whole->trips < planned),
             on_gpu = ofl_min(whole->gpu_iterations, reached);
    row->gpu_iterations += on_gpu;
    row->cpu_iterations += reached - on_gpu;
    state->last_reach = progress->done += whole->trips;
    if (whole->trips < planned) {
        note_stop(whole, progress);
        count_on_host(whole, row, ofl_min(progress->budget - 1, all - reached));
    } else {
        progress->budget = planned == all;
        progress->window = ofl_min(planned, INT64_MAX / GROWTH) * GROWTH;
    }
    return is_done;
}

bool ofl_run_pieces(struct offload_region *region, uint64_t *kernel_args, int *program_errno)
{
    struct ofl_interval values[region->summary.expression_count + 1];
    struct whole whole;
    whole.region = region;
    whole.split = &region->split;
    whole.kernel_args = kernel_args;
    whole.program_errno = program_errno;
    whole.temporaries = NULL;
    whole.gpu_iterations = 0;
    whole.run.frame.values = values;
    if (whole.split->replaces && !ofl_state_of(whole.split->replaces)->program.unresolved)
        return false;
    narrow(&whole, INT64_MAX);
    return whole.trips &&
           (whole.split->flags & OFFLOAD_RESUMES ? resume(&whole) : run_at_once(&whole));
}
