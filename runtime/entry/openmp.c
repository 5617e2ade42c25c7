/* Decides whether an OpenMP construct runs on libgomp's team, or hands its loops to regions.
 *
 * Where one thread can stand for the team, data stays on the GPU from loop to loop.  Otherwise the
 * team stops before a loop, and its first thread takes all the iterations.  Its members must agree
 * on whether to stop.  So one team at a time may, and what they go by changes only while all have
 * stopped.
 */
#include "entry/export.h"

#include <errno.h>

#include "base/local.h"
#include "base/openmp.h"
#include "base/settings.h"
#include "base/signals.h"
#include "coherence/coherence.h"
#include "entry/run.h"
#include "placement/teams.h"

/* A loop that is not taken costs its team a stop.  It is next offered after several times as many
 * loops as the last time. */
enum { INTERVAL_GROWTH = 8, LONGEST_INTERVAL = 1 << 18 };

static struct {
    atomic_flag is_held;
    _Atomic uint64_t generation; /* odd while a team offers */
    uint64_t clock;              /* the worksharing loops that such teams have met */

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t all_stopped, ended;
    int stopped;
    uint64_t ended_offers;
    enum offload_role role; /* of the others, in the last offer */
    struct offload_gate *loop;
    uint64_t taken_before;
} team = {.is_held = ATOMIC_FLAG_INIT,
          .lock = PTHREAD_MUTEX_INITIALIZER,
          .all_stopped = PTHREAD_COND_INITIALIZER,
          .ended = PTHREAD_COND_INITIALIZER};

struct member {
    uint64_t generation, clock;
    int teams_within; /* that it has opened since it joined */
};

static struct ofl_local own_member = {.size = sizeof(struct member)};

/* Null unless this thread belongs to the team that offers. */
static struct member *as_member(void)
{
    uint64_t generation = team.generation;
    struct member *member = generation % 2 ? ofl_local_if_any(&own_member) : NULL;
    return member && member->generation == generation ? member : NULL;
}

/* On the CPU the program's own OpenMP does best, unless a setting is there to test regions. */
static bool wants_regions(void)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    const struct ofl_settings *settings = ofl_settings();
    bool wants = !settings->as_written && !ofl_inside_region &&
                 (settings->verify || settings->shuffle || settings->device == OFFLOAD_GPU ||
                  (settings->device != OFFLOAD_CPU && ofl_may_have_device()));
    errno = saved_errno;
    return wants;
}

int offload_v2_run_alone(struct offload_gate *gate)
{
    if (!wants_regions() || gate->openmp->get_level() > 0)
        return false;
    OFL_HOLD_SIGNALS;
    for (int k = 0; k < gate->region_count; k++)
        if (ofl_would_run_in_order(gate->regions[k]))
            return false;
    return !ofl_leaves_to_team(gate);
}

void offload_v2_end_construct(struct offload_gate *gate)
{
    OFL_HOLD_SIGNALS;
    ofl_note_end_of_construct(gate);
}

uint64_t offload_v2_open_team(struct offload_gate *gate)
{
    OFL_HOLD_SIGNALS;
    ofl_team_opens(gate->openmp);
    struct member *member = as_member();
    if (member)
        member->teams_within++;
    if (!gate->offers || gate->openmp->get_level() > 0 || !wants_regions() ||
        !ofl_may_stop_team() || atomic_flag_test_and_set(&team.is_held))
        return 0;
    return ++team.generation;
}

void offload_v2_join_team(uint64_t generation)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    ofl_note_team_member();
    if (generation)
        *(struct member *)ofl_local(&own_member) = (struct member){generation, team.clock, 0};
    errno = saved_errno;
}

void offload_v2_close_team(uint64_t generation)
{
    struct member *member = as_member();
    if (generation) {
        team.clock = member->clock;
        team.generation++;
        atomic_flag_clear(&team.is_held);
    } else if (member) {
        member->teams_within--;
    }
    ofl_team_closes();
    ofl_note_end_of_team();
}

/* The other threads have no guards for this one's data. */
static void publish(const char *site)
{
    if (!ofl_own_space)
        return;
    struct ofl_space *space = ofl_enter_space(site);
    ofl_flush(space);
    ofl_leave_space(space);
}

static enum offload_role stop_for(struct offload_gate *loop, uint64_t clock)
{
    int cancel_state, others = loop->openmp->get_num_threads() - 1;
    enum offload_role role = OFFLOAD_ROLE_TAKE;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (loop->openmp->get_thread_num() > 0) {
        publish("(the start of a worksharing loop)");
        pthread_mutex_lock(&team.lock);
        if (++team.stopped == others)
            pthread_cond_signal(&team.all_stopped);
        for (uint64_t ended = team.ended_offers; ended == team.ended_offers;)
            pthread_cond_wait(&team.ended, &team.lock);
        role = team.role;
    } else {
        pthread_mutex_lock(&team.lock);
        while (team.stopped < others)
            pthread_cond_wait(&team.all_stopped, &team.lock);
        team.loop = loop;
        loop->resume_at = clock;
        ofl_set_team_waiting(true);
        team.taken_before = ofl_runs_for_teams;
    }
    pthread_mutex_unlock(&team.lock);
    pthread_setcancelstate(cancel_state, NULL);
    return role;
}

int offload_v2_offer_loop(struct offload_gate *gate)
{
    int level = gate->openmp->get_level();
    if (level == 0)
        return wants_regions() ? OFFLOAD_ROLE_TAKE : OFFLOAD_ROLE_SHARE;
    ofl_note_loop_of_team();
    struct member *member = as_member();
    if (level > 1 || !member || member->teams_within || !gate->offers ||
        member->clock++ < gate->resume_at)
        return OFFLOAD_ROLE_SHARE;
    return stop_for(gate, member->clock);
}

void offload_v2_end_offer(int role)
{
    if (!ofl_is_team_waiting())
        return;
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    publish("(the end of a worksharing loop)");
    ofl_set_team_waiting(false);
    pthread_mutex_lock(&team.lock);
    struct offload_gate *loop = team.loop;
    bool was_taken = ofl_runs_for_teams != team.taken_before;
    loop->interval =
        was_taken ? 0 : ofl_min(INTERVAL_GROWTH * loop->interval + 1, LONGEST_INTERVAL);
    loop->resume_at += loop->interval;
    team.role = role == OFFLOAD_ROLE_SKIP ? OFFLOAD_ROLE_SKIP : OFFLOAD_ROLE_SHARE;
    team.stopped = 0;
    team.ended_offers++;
    pthread_cond_broadcast(&team.ended);
    pthread_mutex_unlock(&team.lock);
    errno = saved_errno;
}

/* Verification needs the loop as written. */
int offload_v2_declines(void)
{
    return !ofl_settings()->verify;
}

int offload_v2_has_team(const struct offload_openmp *openmp)
{
    return openmp->get_level() > 0;
}

static void join_only(void *unused)
{
    (void)unused;
    offload_v2_join_team(0);
}

/* Only a team can tell, since several settings bear on it. */
int offload_v2_team_size(const struct offload_openmp *openmp)
{
    OFL_HOLD_SIGNALS;
    ofl_team_opens(openmp);
    openmp->parallel_start(join_only, NULL, 0);
    join_only(NULL);
    int size = openmp->get_num_threads();
    openmp->parallel_end();
    ofl_team_closes();
    return size;
}

int offload_v2_initial_device(const struct offload_openmp *openmp)
{
    return openmp->get_initial_device();
}
