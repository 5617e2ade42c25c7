/* The runtime does not hear when a loop that it has declined ends.  So it times laps, from one
 * run's start to the next one's.  A lap less the host code in it, its tail, is the loop as written,
 * with whatever that does to the caches.  With data on the device, the same tail shows what guards
 * cost.
 */
#include "placement/laps.h"

#include "base/local.h"
#include "base/openmp.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/review.h"
#include "placement/contest.h"
#include "placement/estimate.h"
#include "placement/host_clock.h"
#include "placement/place.h"
#include "placement/rounds.h"

/* A loop that ends sooner would not end sooner still on a GPU, and feels the cost of a look. */
#define SHORT_RUN 100e-6
#define SHORT_RUN_OF_TEAM 15e-6 /* whose start costs more than a look */

/* Until a tail is known, a lap may be mostly that.  The loop is then taken to last at most this
 * many times what was hoped. */
#define GREATEST_SURPRISE 4

enum { MOST_SKIPS = 63, DECLINES_PER_SKIP = 4, SIMILAR_WORK = 4 };

enum way { OFFERED, TAKEN, REFUSED, DECLINED, LEFT_TO_TEAM, RUN_BY_TEAM, WITH_DEVICE };

struct lap {
    struct ofl_contest *contest; /* of the run that began it, or null */
    enum way way;
    double work, start, returned;
    uint64_t device_work; /* at its start */
    double hope;          /* if it was offered: what the loop should take as written */
};

static struct ofl_local own_lap = {.size = sizeof(struct lap)};

static struct ofl_local own_rounds = {.size = sizeof(struct ofl_rounds)};

static uint64_t device_work(void)
{
    return ofl_own_space ? ofl_own_space->order.logged : 0;
}

static void note_times(const struct lap *lap, double now, double tail)
{
    double turn = lap->returned - lap->start;
    if (lap->way == TAKEN)
        ofl_note_taken(lap->contest, lap->work, turn);
    else if (lap->way == RUN_BY_TEAM)
        ofl_note_written(lap->contest, lap->work, turn, 0);
    else if (lap->way == DECLINED)
        ofl_note_written(lap->contest, lap->work, now - lap->start, tail);
    else if (lap->way == REFUSED)
        ofl_note_refused(lap->contest, turn, now - lap->returned);
}

/* Returns what its tail takes with nothing resident, or -1. */
static double close_lap(struct lap *lap, const struct ofl_region_state *next, double now)
{
    struct ofl_contest *contest = lap->contest;
    double turn = lap->returned - lap->start, rest = now - lap->returned;
    double tail = contest->next == next ? contest->tail : -1;
    if (lap->way == TAKEN || lap->way == RUN_BY_TEAM) {
        contest->tail = tail < 0 ? rest : (3 * tail + rest) / 4;
        contest->next = next;
    }
    if (lap->way == TAKEN)
        ofl_note_threads(ofl_local(&own_rounds),
                         (struct ofl_arrival){contest, lap->work, lap->start}, lap->hope - turn);
    if (!ofl_device_is_starting() || !contest->taken_runs) /* that takes the cores */
        note_times(lap, now, tail);
    lap->contest = NULL;
    return tail;
}

bool ofl_skips_run(struct offload_region *region)
{
    struct ofl_region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);
    if (state && state->main_piece)
        state = region->split.pieces[state->main_piece - 1]->state;
    int skips = state ? state->skips : 0;
    if (skips <= 0 || offload_v2_resident)
        return false;
    const struct ofl_rounds *rounds = ofl_local_if_any(&own_rounds);
    if (rounds && rounds->way == OFL_ALL_ON_THREADS && rounds->chosen != OFL_ALL_ON_THREADS)
        skips = 1; /* so that it takes part in the trial */
    atomic_store_explicit(&state->skips, skips - 1, memory_order_relaxed);
    struct lap *lap = ofl_local_if_any(&own_lap);
    if (lap && lap->contest)
        close_lap(lap, state, ofl_now());
    return true;
}

/* A region that has had much larger runs may have another at any time.  A report counts them all.
 */
static void plan_skips(struct ofl_region_state *state, double work, bool is_short_and_declined)
{
    if (work > state->largest_work)
        state->largest_work = work;
    if (!is_short_and_declined || SIMILAR_WORK * work < state->largest_work) {
        if (state->streak)
            state->streak = 0;
    } else if (!ofl_settings()->measures) {
        state->streak = (int)ofl_min(state->streak + 1, MOST_SKIPS * DECLINES_PER_SKIP);
        state->skips = state->streak / DECLINES_PER_SKIP;
    }
}

/* With nothing resident, the program does not bring a smaller loop to the runtime. */
static bool begins_lap(const struct ofl_run *run)
{
    return !run->frame.space ||
           ofl_work(run) >= (run->region->marked ? OFFLOAD_LEAST_MARKED_WORK : OFFLOAD_LEAST_WORK);
}

/* Null if the run is to be taken.  Without its team, a loop would not run as it was written. */
static const char *why_to_decline(struct ofl_run *run, struct lap *lap)
{
    if (run->frame.space || run->state->replaces_team)
        return NULL;
    run->version = run->region->versions; /* until the checks have chosen */
    double work = ofl_work(run);
    struct ofl_prospects prospects = ofl_prospects_of(run);
    struct ofl_contest *contest = lap->contest;
    struct ofl_rounds *rounds = ofl_local(&own_rounds);
    enum ofl_way way = ofl_choose_way(rounds, (struct ofl_arrival){contest, work, lap->start},
                                      ofl_device_is_starting());
    bool with_all =
        way == OFL_ALL_AS_WRITTEN || (way == OFL_ALL_ON_THREADS && prospects.fear == 0 &&
                                      !prospects.keeps_team && contest->credit >= 0);
    bool is_written =
        with_all ? way == OFL_ALL_AS_WRITTEN : ofl_chooses_written(contest, work, prospects);
    double seconds = ofl_written_seconds(contest, work);
    lap->hope = seconds > 0 ? seconds : prospects.hope;
    double short_run = run->region->has_team ? SHORT_RUN_OF_TEAM : SHORT_RUN;
    plan_skips(run->state, work,
               is_written && !with_all && contest != rounds->anchor && !ofl_is_on_trial(contest) &&
                   seconds > 0 && seconds < short_run);
    if (!is_written)
        return NULL;
    if (with_all ? way != rounds->chosen : ofl_is_on_trial(contest))
        return "it was timed as written";
    if (contest->credit < 0)
        return "its checks have failed of late";
    bool is_timed = seconds > 0 && contest->next;
    if (seconds == 0)
        seconds = prospects.hope;
    else if (!contest->next)
        seconds = ofl_lesser(seconds, GREATEST_SURPRISE * prospects.hope);
    if (seconds >= short_run && (is_timed ? ofl_beats_timed_loop : ofl_prefers_gpu)(run, seconds))
        return NULL;
    if (is_timed && !run->region->has_team) /* a team tells when it ends */
        ofl_stop_host_clock(seconds);
    return "it is faster as written";
}

/* While a team waits, its lap goes on, and the run has been judged against it already. */
bool ofl_begin_lap(struct ofl_run *run)
{
    if (ofl_is_demanded(run) || ofl_settings()->shuffle || !begins_lap(run) ||
        ofl_is_team_waiting())
        return true;
    struct lap *lap = ofl_local(&own_lap);
    struct ofl_contest *contest = &ofl_history_of(run)->contest;
    double now = ofl_now(), tail = lap->contest ? close_lap(lap, run->state, now) : -1;
    if (run->frame.space) {
        struct ofl_ledger *ledger = &run->frame.space->ledger;
        ofl_settle_host_time(ledger, tail);
        double lost = ofl_judge_stay(ofl_local(&own_rounds),
                                     (struct ofl_arrival){contest, ofl_work(run), now});
        if (lost > 0)
            ofl_overrule(ledger, lost);
    }
    *lap = (struct lap){.contest = contest, .work = ofl_work(run), .start = now};
    const char *reason = why_to_decline(run, lap);
    lap->way = run->frame.space        ? WITH_DEVICE
               : !reason               ? OFFERED
               : run->region->has_team ? LEFT_TO_TEAM
                                       : DECLINED;
    lap->device_work = device_work();
    if (reason)
        ofl_record_reason(run->state->record, reason);
    return !reason;
}

void ofl_end_turn(bool is_taken)
{
    struct lap *lap = ofl_local_if_any(&own_lap);
    if (lap && lap->contest && lap->way == OFFERED) {
        lap->way = lap->device_work != device_work() ? WITH_DEVICE : is_taken ? TAKEN : REFUSED;
        lap->returned = ofl_now();
    }
    if (ofl_own_space)
        ofl_review_residency();
    if (offload_v2_resident && ofl_own_space->ledger.is_open && ofl_is_gpu_barred())
        ofl_send_home();
}

void ofl_end_team_turn(void)
{
    struct lap *lap = ofl_local_if_any(&own_lap);
    if (lap && lap->contest && lap->way == LEFT_TO_TEAM) {
        lap->way = RUN_BY_TEAM;
        lap->returned = ofl_now();
        ofl_stop_host_clock(lap->returned - lap->start);
    }
}
