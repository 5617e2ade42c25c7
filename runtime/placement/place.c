/* Decides where a run happens, and has it happen there.  decide.c has the rules. */
#include "placement/place.h"

#include <math.h>

#include "base/settings.h"
#include "base/threads.h"
#include "coherence/review.h"
#include "exec/absence.h"
#include "exec/attempt.h"
#include "exec/bases.h"
#include "exec/combine.h"
#include "exec/cpu.h"
#include "exec/futures.h"
#include "exec/gpu.h"
#include "exec/slices.h"
#include "memory/files.h"
#include "placement/decide.h"
#include "placement/division.h"
#include "placement/estimate.h"
#include "placement/host_clock.h"
#include "placement/hybrid.h"
#include "placement/outlay.h"
#include "placement/shortcuts.h"
#include "placement/teams.h"

/* A run on the CPU that should take this long is watched, and may move to the GPU part-way. */
#define LONG_RUN_SECONDS 20e-3
#define TELLING_SECONDS 2e-3   /* of a watched run, before its rate is believed */
#define LONG_GROUP_SECONDS 0.1 /* beside which the threads' start does not matter */

/* The driver starts sooner on an idle machine.  So a run waits for it if the gain is sure to
 * outlast the start, and the GPU will make up the threads' work in this part of the time. */
#define SURE_GAIN_SECONDS 0.8
#define SMALL_PART 0.125

/* Until it is measured, a vectorised or triangular loop looks several times as slow as it is. */
#define TRUST_IN_GUESSES 0.3

/* Checks may take this part of a sequential run, or of the time since they were last made.  The
 * second lets a loop whose work is underestimated become parallel in the end. */
#define CHECKS_PER_RUN 0.4
#define CHECKS_PER_WAIT 0.05
enum { FREE_POINTERS = 64, FIRST_POINTERS = 4096 };

#define TEAM_STOP_SECONDS 300e-6 /* to put an OpenMP team to sleep, and to wake it */

#define TRACKING_SLOWDOWN 3.0 /* of a kernel, with its inspector or with speculation */

/* An estimate costs half as much as a launch.  So a brief run that found all of its data on the
 * faster side is followed there by a few more without one. */
#define BRIEF_SECONDS 1e-3
enum { RUNS_ON_TRUST = 15 };

static const char *const reasons[][OFL_SPARES_COPIES + 1] = {
    [OFFLOAD_GPU] = {[OFL_COMPUTES_FASTER] = "the GPU is faster, copies included",
                     [OFL_REPEATS] = "it repeats, so copying its data to the GPU pays",
                     [OFL_SPARES_COPIES] = "its data is on the GPU"},
    [OFFLOAD_CPU] = {[OFL_COMPUTES_FASTER] = "the CPU is faster, copies included",
                     [OFL_REPEATS] = "it repeats, so copying its data to the host pays",
                     [OFL_SPARES_COPIES] = "copying its data costs more than the GPU saves"},
};

/* ---- Reaching the GPU ---- */

/* Starts the device if need be, and enters the run's space. */
static bool reach_gpu(struct ofl_run *run)
{
    if (ofl_settings()->device == OFFLOAD_GPU && !run->region->image->ptx)
        ofl_die("%s: OFFLOAD_DEVICE is gpu, but this region has no device code: the plugin was "
                "built without the CUDA Toolkit",
                run->state->site);
    if (!run->region->image->ptx || (!run->frame.space && !ofl_want_gpu()))
        return false;
    if (!run->frame.space)
        run->frame.space = ofl_enter_space(run->state->site);
    if (!ofl_is_demanded(run) && !run->region->shortcut)
        ofl_credit(run->frame.space, 0);
    return !run->frame.space->is_closed;
}

bool ofl_is_gpu_barred(void)
{
    const struct ofl_space *space = ofl_own_space;
    return space && space->ledger.barred_until > 0 && ofl_is_barred(&space->ledger, ofl_now());
}

/* After data has lost by staying on the GPU, only a run that gains by itself goes there for a time,
 * and takes its data home at once. */
static bool is_barred(struct ofl_costs costs)
{
    return ofl_is_gpu_barred() &&
           !(ofl_gains_in_one_run(costs) && costs.cpu > ofl_own_space->ledger.lost_while_barred);
}

/* ---- The ways to run.  Those that return text give the reason if they took another way. ---- */

static uint64_t run_on_cpu(struct ofl_run *run, struct ofl_progress_callback *on_progress)
{
    bool is_small = ofl_work(run) < OFL_GROUP_WORK && !ofl_settings()->shuffle;
    if (ofl_needs_attempt(run, OFFLOAD_CPU)) {
        run->is_declined = is_small || ofl_attempt_on_cpu(run) == OFL_NO_ROOM;
        if (run->is_declined && !is_small)
            ofl_tell_in_order(run, "it might have to be undone, and that cannot be done here");
        return run->trips;
    }
    ofl_bring_data_home(run, 0, run->trips,
                        on_progress || (run->version->flags & OFFLOAD_MAY_VETO));
    if (is_small)
        return ofl_run_on_cpu(run, 0, run->trips, 1, NULL);
    int workers = ofl_settings()->shuffle ? ofl_useful_workers(run) : ofl_choose_workers(run);
    double start = ofl_now();
    uint64_t done = ofl_run_on_cpu(run, 0, run->trips, workers, on_progress);
    run->cpu_seconds = ofl_now() - start;
    ofl_note_cpu_time(run, workers, done, run->cpu_seconds);
    return done;
}

/* The tags are on the device, so a run that has some cannot go to CPU threads instead. */
static const char *attempt_on_gpu(struct ofl_run *run)
{
    bool is_reached = reach_gpu(run);
    if (is_reached && ofl_attempt_on_gpu(run, run->is_speculative) != OFL_NO_ROOM) {
        run->gpu_iterations = run->trips;
        ofl_history_of(run)->ran_on_gpu = true;
        return NULL;
    }
    run->is_declined = run->tags;
    if (!run->is_declined)
        run_on_cpu(run, NULL);
    return is_reached ? "it needs more room than the GPU has" : "no GPU can be used";
}

/* The iterations from `first` on.  The CPU takes what the GPU cannot. */
static const char *run_on_gpu(struct ofl_run *run, uint64_t first)
{
    if (!first && (run->is_indivisible || (reach_gpu(run) && ofl_must_try_bases(run))))
        return attempt_on_gpu(run);
    struct ofl_gpu_share share;
    const char *problem = reach_gpu(run) ? ofl_gpu_begin(&share, run) : "no GPU can be used";
    if (!problem) {
        share.slot = first ? 0 : ofl_slot_for(run);
        uint64_t end = ofl_gpu_iterate_in_slices(&share, first, run->trips);
        if (share.slot && end == run->trips)
            ofl_leave_future(run, share.slot);
        else
            ofl_gpu_finish(&share);
        run->gpu_iterations += end - first;
        first = end;
        ofl_history_of(run)->ran_on_gpu = true;
        problem = first < run->trips ? "its data does not fit on the GPU" : NULL;
    }
    ofl_finish_on_cpu(run, first, run->trips);
    return problem;
}

/* For a brief run that needs no copies.  On the GPU, the launch is then most of the cost. */
static const char *run_briefly(struct ofl_run *run, enum offload_device side)
{
    if (side == OFFLOAD_CPU) {
        run_on_cpu(run, NULL);
        return NULL;
    }
    double start = ofl_now();
    const char *problem = run_on_gpu(run, 0);
    ofl_note_launch_time(run, ofl_now() - start);
    return problem;
}

static bool is_worth_waiting(double gain)
{
    return gain > SURE_GAIN_SECONDS;
}

/* A library's region may be running inside dlopen or dlclose, whose lock the driver needs to start.
 * So only the executable's regions wait. */
static bool may_await_driver(const struct ofl_run *run, double gain)
{
    return is_worth_waiting(gain) && ofl_device_is_starting() && ofl_is_in_executable(run->region);
}

static bool awaits_driver(const struct ofl_run *run, double gain)
{
    bool waits = may_await_driver(run, gain);
    if (waits)
        ofl_await_device_start();
    return waits;
}

static bool repeats(const struct ofl_run *run)
{
    return run->state->record->runs != 1;
}

struct handover {
    struct ofl_progress_callback on_progress;
    struct ofl_run *run;
    struct ofl_costs costs;
    double first_part, first_seconds; /* when its rate was first looked at */
};

static bool should_hand_over(struct ofl_progress_callback *on_progress, uint64_t taken,
                             double seconds)
{
    struct handover *handover = (struct handover *)on_progress;
    if (handover->first_seconds == 0) { /* up to here, threads have been starting */
        handover->first_part = ofl_part_of_work(handover->run, taken);
        handover->first_seconds = seconds;
    }
    double stretch = seconds - handover->first_seconds;
    if (stretch < TELLING_SECONDS && seconds < LONG_GROUP_SECONDS)
        return false;
    double part = ofl_part_of_work(handover->run, taken), whole = seconds / part;
    if (stretch >= TELLING_SECONDS)
        whole = ofl_lesser(whole, stretch / (part - handover->first_part));
    double gain = (1 - part) * (whole - handover->costs.kernel) - handover->costs.crossing;
    if (gain < LONG_RUN_SECONDS)
        return false;
    struct ofl_costs measured = handover->costs;
    measured.cpu = (1 - part) * whole;
    if (is_barred(measured))
        return false;
    ofl_expect_more_loss(handover->run->region,
                         (struct ofl_loss){seconds, seconds, repeats(handover->run)}, gain);
    return ofl_device_is_ready() ||
           (seconds > SMALL_PART * SURE_GAIN_SECONDS && /* past the threads' slow start */
            handover->costs.kernel < SMALL_PART * whole && may_await_driver(handover->run, gain));
}

/* With no measurement the estimate may be far too low, as it is for a loop over data. */
static const char *start_on_cpu(struct ofl_run *run, struct ofl_costs costs)
{
    const struct ofl_history *history = ofl_history_of(run);
    struct handover handover = {.on_progress = {should_hand_over}, .run = run, .costs = costs};
    bool watched = (!run->is_indivisible || ofl_can_resume_on_gpu(run)) &&
                   (!history->cpu_runs || costs.cpu >= LONG_RUN_SECONDS);
    uint64_t done = run_on_cpu(run, watched ? &handover.on_progress : NULL);
    if (done == run->trips)
        return NULL;
    ofl_await_device_start();
    const char *problem = run_on_gpu(run, done);
    return problem ? problem : "it began on the CPU, and was long enough to move to the GPU";
}

/* ---- The choices.  Each runs the region and returns the reason. ---- */

static const char *without_driver(struct ofl_run *run, struct ofl_costs costs)
{
    bool is_measured = ofl_history_of(run)->cpu_runs;
    double loss = (is_measured ? 1 : TRUST_IN_GUESSES) * ofl_forgone(costs);
    ofl_expect_loss(run->region, loss);
    if ((run->is_indivisible || ofl_useful_workers(run) == 1) && awaits_driver(run, loss)) {
        const char *problem = run_on_gpu(run, 0);
        return problem ? problem : "it could not move part-way, and was worth waiting for the GPU";
    }
    double start = ofl_now();
    const char *moved = start_on_cpu(run, costs);
    if (moved)
        return moved;
    double seconds = ofl_now() - start;
    costs.cpu = ofl_or_as_written(run, seconds);
    ofl_count_loss(run->region, (struct ofl_loss){ofl_forgone(costs), seconds, repeats(run)});
    return ofl_device_is_starting() ? "the driver was starting"
                                    : "the work so far does not repay starting the driver";
}

/* What the region lost while the driver was not ready pays for moves, whichever data its runs use.
 * The CPU gains no credit while the ledger is open: that judges whole sequences, in which other
 * regions want the data back. */
static struct ofl_choice choose_side(struct ofl_run *run, struct ofl_account account,
                                     struct ofl_costs costs, bool pays)
{
    if (account.credit < 0 && run->frame.space && run->frame.space->ledger.is_open)
        account.credit = 0;
    struct ofl_choice choice = ofl_choose_side(account, costs);
    double arrears = run->state->arrears;
    if (!ofl_device_is_ready() || !ofl_moves_on_arrears(choice, costs, arrears))
        return choice;
    if (pays)
        run->state->arrears = arrears - (costs.to_gpu - costs.to_cpu);
    return (struct ofl_choice){OFFLOAD_GPU, OFL_REPEATS, account};
}

/* While this stays the same, no data has gone to the device. */
static uint64_t moves_of(const struct ofl_run *run)
{
    return run->frame.space ? run->frame.space->states.changes : 0;
}

static const char *on_better_side(struct ofl_run *run, struct ofl_costs costs, bool may_share)
{
    struct ofl_history *history = ofl_history_of(run);
    if (is_barred(costs)) {
        const char *moved = start_on_cpu(run, costs);
        return moved ? moved : "data has cost more on the GPU of late than it saved";
    }
    struct ofl_choice choice = choose_side(run, history->account, costs, true);
    bool ready = ofl_device_is_ready();
    history->account = ready ? choice.account : (struct ofl_account){choice.account.credit, 0};
    if (!ready)
        return without_driver(run, costs);
    if (may_share && !run->is_indivisible && choice.reason != OFL_REPEATS &&
        ofl_gains_from_both(costs) && ofl_data_divides(run) && reach_gpu(run) &&
        !ofl_must_try_bases(run) && !ofl_run_on_both(run, costs))
        return "the CPU and the GPU together are faster than either";
    bool is_brief =
        costs.cpu < BRIEF_SECONDS &&
        (choice.side == OFFLOAD_GPU ? costs.to_gpu == 0 : costs.to_cpu == 0 && history->cpu_runs);
    if (is_brief && choice.reason == OFL_COMPUTES_FASTER) {
        history->trusted_side = choice.side;
        history->trusted_at = moves_of(run);
        history->trusted_runs = RUNS_ON_TRUST;
    }
    const char *other = is_brief                     ? run_briefly(run, choice.side)
                        : choice.side == OFFLOAD_GPU ? run_on_gpu(run, 0)
                                                     : start_on_cpu(run, costs);
    return other ? other : reasons[choice.side][choice.reason];
}

/* Whether this is the first step of a time loop that has run before, on one side. */
static bool resumes_loop(const struct ofl_history *history, struct ofl_costs costs)
{
    return !ofl_is_in_loop(costs) && ofl_choose_side(history->account, costs).reason == OFL_REPEATS;
}

static const char *by_estimate(struct ofl_run *run, enum offload_device wish, double host_seconds)
{
    struct ofl_costs costs = ofl_estimate(run);
    costs.host = host_seconds;
    if (wish == OFFLOAD_AUTO || resumes_loop(ofl_history_of(run), costs))
        return on_better_side(run, costs, wish == OFFLOAD_AUTO);
    const char *reason = ofl_run_on_both(run, costs);
    if (reason)
        on_better_side(run, costs, false);
    return reason;
}

/* Null if the run needs an estimate. */
static const char *on_trust(struct ofl_run *run)
{
    struct ofl_history *history = ofl_history_of(run);
    int trusted = history->trusted_runs; /* before the side, which is set first */
    enum offload_device side = history->trusted_side;
    if (trusted <= 0 ||
        (side == OFFLOAD_GPU ? !run->frame.space : history->trusted_at != moves_of(run)))
        return NULL;
    history->trusted_runs = trusted - 1;
    const char *other = run_briefly(run, side);
    return other ? other : reasons[side][OFL_COMPUTES_FASTER];
}

static const char *by_costs(struct ofl_run *run, enum offload_device wish)
{
    double start = ofl_now(),
           host_seconds = ofl_host_seconds_since(&ofl_history_of(run)->host_clock, start);
    const char *reason = wish == OFFLOAD_AUTO ? on_trust(run) : NULL;
    if (!reason)
        reason = by_estimate(run, wish, host_seconds);
    ofl_stop_host_clock(ofl_now() - start);
    return reason;
}

static bool follows_pointers(const struct offload_region *region, struct offload_checks checks)
{
    const struct offload_access *accesses = region->summary.accesses;
    for (const struct offload_check *check = checks.items; check < checks.items + checks.count;
         check++)
        if (check->kind == OFFLOAD_CHECK_CALLEES_ONLY_READ ||
            (check->kind == OFFLOAD_CHECK_DISJOINT &&
             (accesses[check->a].base == OFFLOAD_NONE || accesses[check->b].base == OFFLOAD_NONE)))
            return true;
    return false;
}

bool ofl_affords_checks(struct ofl_run *run, struct offload_checks checks)
{
    if (ofl_is_demanded(run) || run->frame.space || run->frame.closure ||
        !follows_pointers(run->region, checks) || (ofl_device_is_ready() && !ofl_is_gpu_barred()))
        return true;
    struct ofl_history *history = ofl_history_of(run);
    double now = ofl_now(), before = history->followed_at;
    double seconds = CHECKS_PER_RUN * ofl_estimate_sequential(run) +
                     (before > 0 && before < now ? CHECKS_PER_WAIT * (now - before) : 0);
    size_t allowed = (before > 0 ? FREE_POINTERS : FIRST_POINTERS) +
                     (seconds < 1e6 ? (size_t)(seconds / OFL_POINTER_SECONDS) : SIZE_MAX / 4);
    if (allowed < history->steps)
        return false;
    size_t steps = ofl_try_closure(&run->frame, &run->state->program, allowed);
    history->steps = steps <= allowed ? steps : 2 * steps;
    history->followed_at = now;
    return steps <= allowed;
}

static bool rounds_to_nearest(void)
{
    enum { ROUNDING_BITS = 0x6000 }; /* of MXCSR */
    return !(__builtin_ia32_stmxcsr() & ROUNDING_BITS);
}

/* Why the run goes to the CPU without a look at its costs, if it does. */
static const char *rules_out_gpu(struct ofl_run *run, enum offload_device wish)
{
    if (run->version && (run->version->flags & OFFLOAD_IN_ORDER) && !ofl_count_waves(run))
        return "this part must run in order";
    if (run->region->needs_cpu)
        return run->region->needs_cpu;
    if (wish == OFFLOAD_AUTO && !run->frame.space && ofl_work(run) < OFL_GROUP_WORK)
        return "it is small";
    if (run->shares_atomics) {
        ofl_tell(run->state,
                 "this region runs on the CPU: another thread or process may use the atomic object "
                 "on line %d",
                 run->state->program.atomic->line);
        return "its atomic operations may be shared";
    }
    if (!rounds_to_nearest()) {
        ofl_tell(run->state,
                 "this region runs on the CPU: the program has changed the rounding mode, "
                 "and a GPU rounds to nearest");
        return "the rounding mode is not the GPU's";
    }
    bool may_wait = wish == OFFLOAD_AUTO && !ofl_device_has_failed();
    if (may_wait ? run->region->image->ptx != NULL : reach_gpu(run))
        return NULL;
    if (!run->region->image->ptx)
        return "it has no device code";
    if (wish == OFFLOAD_GPU && ofl_settings()->device == OFFLOAD_AUTO && ofl_device_is_closed())
        ofl_tell(run->state, "this region runs on the CPU: %s", ofl_device_error);
    return "no GPU can be used";
}

bool ofl_is_demanded(const struct ofl_run *run)
{
    return ofl_wish_for(run->region) != OFFLOAD_AUTO || ofl_settings()->verify;
}

/* The region's own runs do not start the driver while they go as written, so this must. */
static bool gains_on_gpu(struct ofl_run *run, struct ofl_costs costs, double trust)
{
    struct ofl_history *history = ofl_history_of(run);
    if (!ofl_device_is_ready()) {
        double loss = trust * ofl_forgone(costs);
        ofl_expect_loss(run->region, loss);
        ofl_count_loss(run->region, (struct ofl_loss){loss, 0, repeats(run)});
        if (!awaits_driver(run, loss))
            return false;
    }
    if (is_barred(costs))
        return false;
    struct ofl_choice choice = choose_side(run, history->checking_account, costs, false);
    history->checking_account = choice.account;
    return choice.side == OFFLOAD_GPU && reach_gpu(run);
}

static bool prefers_gpu(struct ofl_run *run, double cpu_seconds, bool is_timed)
{
    enum offload_device wish = ofl_wish_for(run->region);
    if (wish == OFFLOAD_CPU || rules_out_gpu(run, wish))
        return false;
    if (wish != OFFLOAD_AUTO)
        return true;
    struct ofl_history *history = ofl_history_of(run);
    struct ofl_costs costs = ofl_estimate(run);
    costs.cpu = cpu_seconds;
    costs.kernel *= is_timed && ofl_matches_team(run->region) ? 1 : TRACKING_SLOWDOWN;
    /* With values that do not repeat, its pointers are followed afresh. */
    if (history->steps &&
        !(run->frame.space ? run->memo : ofl_find_memo(run->state, &run->frame)).memo)
        costs.kernel += OFL_POINTER_SECONDS * (double)history->steps;
    costs.host = ofl_host_seconds_since(&history->checked_at, ofl_now());
    bool is_sure = is_timed && !run->region->tracking.has_unproved;
    bool gains = gains_on_gpu(run, costs, is_sure ? 1 : TRUST_IN_GUESSES);
    if (!gains && !is_timed) /* as far as this region's next run goes, that was no host code */
        history->checked_at = history->checked_at + cpu_seconds;
    return gains;
}

bool ofl_prefers_gpu(struct ofl_run *run, double cpu_seconds)
{
    return prefers_gpu(run, cpu_seconds, false);
}

bool ofl_beats_timed_loop(struct ofl_run *run, double seconds)
{
    return prefers_gpu(run, seconds, true);
}

bool ofl_gains_by_speculation(struct ofl_run *run)
{
    if (ofl_prefers_gpu(run, ofl_estimate_sequential(run)))
        return true;
    ofl_record_reason(run->state->record, "only a GPU could check it, and none is worth using");
    if ((ofl_wish_for(run->region) != OFFLOAD_AUTO || ofl_device_has_failed()) &&
        ofl_work(run) >= OFL_GROUP_WORK)
        ofl_tell_in_order(
            run, "%s",
            run->version->flags & OFFLOAD_GROUPS
                ? "only a GPU runs iterations that share an element in groups"
                : "only a GPU can check, as it runs, that its iterations do not meet; "
                  "if they never do, add the clause 'independent'");
    return false;
}

bool ofl_matches_team(const struct offload_region *region)
{
    for (int k = 0; k < region->split.piece_count; k++)
        if (!ofl_matches_team(region->split.pieces[k]))
            return false;
    if (region->split.piece_count)
        return true;
    return !region->tracking.has_unproved && !(region->versions->flags & OFFLOAD_CPU_ATOMICS) &&
           !follows_pointers(region, region->checks) &&
           !follows_pointers(region, region->tracking.hopes);
}

bool ofl_outruns_team(struct ofl_run *run)
{
    if (ofl_is_demanded(run) || ofl_settings()->shuffle)
        return true;
    struct ofl_costs costs = ofl_estimate(run);
    if (!ofl_matches_team(run->region) && !ofl_device_is_ready())
        return is_worth_waiting(TRUST_IN_GUESSES * (costs.cpu - costs.kernel - costs.crossing));
    if (costs.cpu < LONG_RUN_SECONDS && !ofl_device_is_ready()) /* threads would have to run it */
        return false;
    return costs.kernel + costs.crossing + TEAM_STOP_SECONDS < costs.cpu && !is_barred(costs);
}

/* What a setting or a clause has put on the GPU stays there, whatever that costs. */
static void keep_ledger(const struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    if (ofl_is_demanded(run)) {
        if (space)
            space->ledger.is_open &= !run->gpu_iterations;
        return;
    }
    bool is_open = space && space->ledger.is_open && !run->is_declined;
    if (!is_open && !ofl_is_construct_alone())
        return;
    double earned = ofl_count_in_construct(run, run->gpu_iterations || run->cpu_seconds == 0
                                                    ? ofl_estimate_host(run)
                                                    : ofl_or_as_written(run, run->cpu_seconds));
    if (is_open)
        ofl_credit(space, earned);
}

static void take_shortcut(struct ofl_run *run)
{
    run->is_declined = !rounds_to_nearest() || !ofl_gains_by_shortcut(run) || !reach_gpu(run);
    if (run->is_declined)
        return;
    double start = ofl_now();
    run->is_indivisible = ofl_needs_attempt(run, OFFLOAD_GPU);
    const char *problem = run_on_gpu(run, 0);
    ofl_stop_host_clock(ofl_now() - start);
    if (problem || run->region->shortcut == OFFLOAD_GLUE_KERNEL)
        ofl_record_reason(run->state->record,
                          problem ? problem : "it is host code whose data is on the GPU");
    keep_ledger(run);
}

void ofl_place_and_run(struct ofl_run *run)
{
    if (run->region->shortcut) {
        take_shortcut(run);
        return;
    }
    enum offload_device wish = run->side != OFFLOAD_AUTO ? run->side : ofl_wish_for(run->region);
    const char *reason = wish == OFFLOAD_CPU ? NULL : rules_out_gpu(run, wish);
    run->is_indivisible = wish != OFFLOAD_CPU && !reason && ofl_needs_attempt(run, OFFLOAD_GPU);
    if (wish == OFFLOAD_HYBRID && !reason && (run->is_indivisible || ofl_must_try_bases(run)))
        wish = OFFLOAD_GPU;
    if (wish == OFFLOAD_CPU || reason)
        run_on_cpu(run, NULL);
    else
        reason = wish == OFFLOAD_GPU ? run_on_gpu(run, 0) : by_costs(run, wish);
    if (!reason)
        reason = ofl_wish_for(run->region) == OFFLOAD_AUTO ? "it is checked there"
                 : ofl_settings()->device != OFFLOAD_AUTO  ? "OFFLOAD_DEVICE chose"
                                                           : "the device clause chose";
    ofl_record_reason(run->state->record, reason);
    keep_ledger(run);
}
