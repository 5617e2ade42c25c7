/* On the CPU a team does best, so a construct runs alone only for the sake of a GPU.  Its first
 * execution may be the whole program, and shows what a GPU would make of it.  After that the team
 * runs until the driver is ready, and what a GPU would save counts towards starting it.  The team's
 * time is then what the regions earn in the ledger. */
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

/* Seconds. */
#define LONG_EXECUTION 0.1
#define USUAL_COPIES 20e-3

struct mean {
    _Atomic double sum, count;
};

/* The seconds of one execution.  Threads may lose each other's updates, which does no harm. */
struct construct {
    struct mean on_team, saving; /* the second is what a GPU should gain on it, or lose */
    struct mean on_gpu, on_host; /* of its regions, by their own estimates */
    struct ofl_backoff backoff;  /* from running alone, if that has not reached the GPU */
};

/* The execution that this thread is in. */
struct execution {
    const struct offload_gate *gate; /* or null */
    bool has_team, reached_gpu;
    double start;           /* the team's, */
    uint64_t loops;         /* and those that it has come to */
    double on_gpu, on_host; /* else the regions' so far */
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

static bool is_new(const struct construct *construct)
{
    return construct->on_team.count == 0 && construct->on_gpu.count == 0;
}

static bool all_match_team(const struct offload_gate *gate)
{
    for (int k = 0; k < gate->region_count; k++)
        if (!ofl_matches_team(gate->regions[k]))
            return false;
    return true;
}

/* A team would bring all resident data home, which costs about the ledger's allowance. */
static bool keeps_team(const struct offload_gate *gate, struct construct *construct)
{
    if (ofl_is_gpu_barred())
        return true;
    if (offload_v2_resident)
        return ofl_own_space->ledger.is_open &&
               mean_of(&construct->saving) < -ofl_own_space->ledger.allowance;
    if (!ofl_device_is_ready())
        return !is_new(construct) || !all_match_team(gate);
    return mean_of(&construct->saving) < 0 || ofl_is_backing_off(&construct->backoff);
}

bool ofl_leaves_to_team(struct offload_gate *gate)
{
    const struct ofl_settings *settings = ofl_settings();
    if (settings->device != OFFLOAD_AUTO || settings->verify || settings->shuffle ||
        !gate->region_count)
        return false;
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    for (int k = 0; !gate->construct && k < gate->region_count; k++)
        ofl_state_of(gate->regions[k])->replaces_team = true;
    bool has_team = keeps_team(gate, construct_of(gate));
    *(struct execution *)ofl_local(&own_execution) =
        (struct execution){gate, has_team, .start = has_team ? ofl_now() : 0};
    ofl_restore_float_state(float_state);
    errno = saved_errno;
    return has_team;
}

static struct execution *current_execution(void)
{
    struct execution *execution = ofl_local_if_any(&own_execution);
    return execution && execution->gate ? execution : NULL;
}

bool ofl_is_construct_alone(void)
{
    const struct execution *execution = current_execution();
    return execution && !execution->has_team;
}

double ofl_count_in_construct(const struct ofl_run *run, double seconds)
{
    if (!ofl_is_construct_alone())
        return seconds;
    struct execution *execution = current_execution();
    execution->reached_gpu |= run->gpu_iterations > 0;
    execution->on_host += seconds;
    execution->on_gpu += ofl_estimate_kernel(run);
    const struct construct *construct = execution->gate->construct;
    double on_team = mean_of(&construct->on_team), on_host = mean_of(&construct->on_host);
    return on_team > 0 && on_host > 0 ? seconds * on_team / on_host : seconds;
}

/* A construct that can run alone soon has another chance at the GPU, unless it is long. */
bool ofl_may_stop_team(void)
{
    const struct execution *execution = current_execution();
    if (!execution || !execution->has_team)
        return true;
    const struct construct *construct = execution->gate->construct;
    unsigned float_state = ofl_mask_traps();
    bool may = is_new(construct) || mean_of(&construct->on_team) >= LONG_EXECUTION;
    ofl_restore_float_state(float_state);
    return may;
}

void ofl_note_loop_of_team(void)
{
    struct execution *execution = current_execution();
    if (execution)
        execution->loops++;
}

/* Of an execution that its team has taken `seconds` for. */
static double saving_of(const struct execution *execution, double seconds)
{
    const struct construct *construct = execution->gate->construct;
    if (construct->on_gpu.count > 0)
        return seconds * ofl_lesser(LIKELY_SAVING,
                                    1 - mean_of(&construct->on_gpu) / mean_of(&construct->on_team));
    double launches = execution->gate->has_spanning_regions ? 0 : (double)execution->loops;
    return LIKELY_SAVING * seconds - launches * OFL_LAUNCH_SECONDS;
}

/* Any of its regions may be the one to move the data, so each has the arrears.  A construct that
 * would lose on the GPU costs the others that, or else the copies around its team. */
static void count_loss(const struct execution *execution, double seconds)
{
    struct construct *construct = execution->gate->construct;
    struct offload_region *const *regions = execution->gate->regions;
    double saving = saving_of(execution, seconds);
    add(&construct->saving, saving);
    for (int k = 0; saving > -USUAL_COPIES && k < execution->gate->region_count; k++)
        ofl_want_kernel(regions[k]);
    for (int k = !ofl_device_is_ready(); saving > 0 && k < execution->gate->region_count; k++)
        ofl_add_arrears(regions[k], saving);
    if (!ofl_device_is_ready())
        ofl_count_loss(regions[0],
                       (struct ofl_loss){ofl_greater(saving, -USUAL_COPIES), seconds, true});
}

void ofl_note_end_of_construct(const struct offload_gate *gate)
{
    struct execution *execution = current_execution();
    if (!execution || execution->gate != gate)
        return;
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    struct construct *construct = gate->construct;
    if (execution->has_team) {
        double seconds = ofl_now() - execution->start;
        if (construct->on_team.count == 0 || !ofl_device_is_starting()) /* which takes the cores */
            add(&construct->on_team, seconds);
        if (gate->regions[0]->image->ptx && !ofl_is_gpu_barred())
            count_loss(execution, seconds);
        ofl_stop_host_clock(seconds);
    } else {
        add(&construct->on_gpu, execution->on_gpu);
        add(&construct->on_host, execution->on_host);
        ofl_note_outcome(&construct->backoff, execution->reached_gpu);
    }
    execution->gate = NULL;
    ofl_restore_float_state(float_state);
    errno = saved_errno;
}

void ofl_note_end_of_team(void)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    ofl_end_team_turn();
    ofl_restore_float_state(float_state);
    errno = saved_errno;
}
