/* Regions that check or update more than the team would, or are short, can beat it only on a GPU.
 * Until one is in use the team runs, and what a GPU would save of its time counts towards starting
 * the driver.  With one in use, the team's time is what the regions earn in the ledger. */
#include "placement/teams.h"

#include <errno.h>
#include <stdlib.h>

#include "base/float_state.h"
#include "base/local.h"
#include "base/settings.h"
#include "base/signals.h"
#include "base/threads.h"
#include "placement/estimate.h"
#include "placement/host_clock.h"
#include "placement/laps.h"
#include "placement/outlay.h"
#include "placement/place.h"

#define LIKELY_SAVING 0.8 /* of the team's time, launches apart, as far as nothing shows less */

#define SHORT_RUN 300e-6 /* a team that stays together has less to do between loops */

enum { MOST_RUNS_ON_THREADS = 16 };

struct mean {
    _Atomic double sum, count;
};

/* The seconds of one execution.  Threads may lose each other's updates, which does no harm. */
struct construct {
    struct mean on_team;
    struct mean on_gpu, on_host; /* of its regions, by their own estimates */
};

/* The execution that this thread is in. */
struct execution {
    const struct offload_gate *gate; /* or null */
    struct offload_region *slower;   /* if its team runs it: a region that is the reason */
    double start;                    /* the team's, */
    uint64_t loops;                  /* and those that it has come to */
    double on_gpu, on_host;          /* else the regions' so far */
};

static struct ofl_local own_execution = {.size = sizeof(struct execution)};

static void add(struct mean *mean, double seconds)
{
    mean->sum = mean->sum + seconds;
    mean->count = mean->count + 1;
}

static double mean_of(const struct mean *mean)
{
    double count = mean->count;
    return count > 0 ? mean->sum / count : 0;
}

static struct construct *construct_of(struct offload_gate *gate)
{
    void *known = __atomic_load_n(&gate->construct, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    void *fresh = ofl_allocate(1, sizeof(struct construct));
    if (__atomic_compare_exchange_n(&gate->construct, &known, fresh, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return fresh;
    free(fresh);
    return known;
}

/* Once the GPU is ready, each region has another chance.  And the team would bring all data home.
 */
static bool is_slower(struct offload_region *region, bool is_ready)
{
    struct ofl_region_state *state = ofl_state_of(region);
    if (!state->replaces_team)
        state->replaces_team = true;
    if (is_ready && !state->has_met_gpu) {
        state->has_met_gpu = true;
        state->runs_on_threads = 0;
    }
    if (offload_v2_resident && !ofl_is_gpu_barred())
        return false;
    return state->runs_on_threads >= MOST_RUNS_ON_THREADS ||
           (!ofl_matches_team(region) && (!is_ready || ofl_is_gpu_barred()));
}

static bool may_gain(const struct construct *construct)
{
    return construct->on_team.count == 0 ||
           mean_of(&construct->on_gpu) < mean_of(&construct->on_team);
}

bool ofl_leaves_to_team(struct offload_gate *gate)
{
    const struct ofl_settings *settings = ofl_settings();
    if (settings->device != OFFLOAD_AUTO || settings->verify || settings->shuffle ||
        !gate->region_count)
        return false;
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    bool is_ready = ofl_device_is_ready();
    struct offload_region *slower =
        may_gain(construct_of(gate)) || offload_v2_resident ? NULL : gate->regions[0];
    for (int k = gate->region_count - 1; k >= 0; k--)
        slower = is_slower(gate->regions[k], is_ready) ? gate->regions[k] : slower;
    *(struct execution *)ofl_local(&own_execution) =
        (struct execution){gate, slower, .start = slower ? ofl_now() : 0};
    ofl_restore_float_state(float_state);
    errno = saved_errno;
    return slower;
}

static struct execution *current_execution(void)
{
    struct execution *execution = ofl_local_if_any(&own_execution);
    return execution && execution->gate ? execution : NULL;
}

double ofl_count_in_construct(const struct ofl_run *run, double seconds)
{
    if (run->state->replaces_team) {
        bool is_as_good =
            run->frame.space || (run->cpu_seconds > SHORT_RUN && ofl_matches_team(run->region));
        run->state->runs_on_threads = is_as_good ? 0 : run->state->runs_on_threads + 1;
    }
    struct execution *execution = current_execution();
    if (!execution || execution->slower)
        return seconds;
    execution->on_host += seconds;
    execution->on_gpu += ofl_estimate_kernel(run);
    const struct construct *construct = execution->gate->construct;
    double on_team = mean_of(&construct->on_team), on_host = mean_of(&construct->on_host);
    return on_team > 0 && on_host > 0 ? seconds * on_team / on_host : seconds;
}

void ofl_note_loop_of_team(void)
{
    struct execution *execution = current_execution();
    if (execution)
        execution->loops++;
}

void ofl_note_end_alone(void)
{
    struct execution *execution = current_execution();
    if (!execution)
        return;
    unsigned float_state = ofl_mask_traps();
    struct construct *construct = execution->gate->construct;
    add(&construct->on_gpu, execution->on_gpu);
    add(&construct->on_host, execution->on_host);
    execution->gate = NULL;
    ofl_restore_float_state(float_state);
}

/* Any of its regions may be the one to move the data, so each has the arrears. */
static void count_loss(const struct execution *execution, double seconds)
{
    const struct construct *construct = execution->gate->construct;
    double saving = construct->on_gpu.count > 0
                        ? ofl_lesser(LIKELY_SAVING, 1 - mean_of(&construct->on_gpu) /
                                                            mean_of(&construct->on_team)) *
                              seconds
                        : LIKELY_SAVING * seconds - (double)execution->loops * OFL_LAUNCH_SECONDS;
    saving = ofl_greater(0, saving);
    for (int k = 0; saving > 0 && k < execution->gate->region_count; k++) {
        ofl_want_kernel(execution->gate->regions[k]);
        if (execution->gate->regions[k] != execution->slower)
            ofl_add_arrears(execution->gate->regions[k], saving);
    }
    ofl_count_loss(execution->slower, saving, seconds);
}

void ofl_note_end_of_team(void)
{
    OFL_HOLD_SIGNALS;
    struct execution *execution = current_execution();
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    ofl_end_team_turn();
    if (execution && execution->slower) {
        double seconds = ofl_now() - execution->start;
        add(&((struct construct *)execution->gate->construct)->on_team, seconds);
        if (!ofl_device_is_ready() && execution->slower->image->ptx)
            count_loss(execution, seconds);
        ofl_stop_host_clock(seconds);
        execution->gate = NULL;
    }
    ofl_restore_float_state(float_state);
    errno = saved_errno;
}
