/* Regions that check or update more than the team would, or are short, can beat it only on a GPU.
 * Until one is in use the team runs, and its time counts towards starting the driver. */
#include "placement/teams.h"

#include <errno.h>

#include "base/float_state.h"
#include "base/local.h"
#include "base/settings.h"
#include "base/signals.h"
#include "base/threads.h"
#include "placement/host_clock.h"
#include "placement/laps.h"
#include "placement/outlay.h"
#include "placement/place.h"

/* Of the team's time.  No run has shown yet what a GPU would make of it. */
#define LIKELY_SAVING 0.8

#define SHORT_RUN 300e-6 /* a team that stays together has less to do between loops */

enum { MOST_RUNS_ON_THREADS = 16 };

struct timing {
    struct offload_region *region; /* or null */
    struct offload_region *const *all;
    int count;
    double start;
};

static struct ofl_local own_timing = {.size = sizeof(struct timing)};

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

bool ofl_leaves_to_team(struct offload_region *const *regions, int count)
{
    const struct ofl_settings *settings = ofl_settings();
    if (settings->device != OFFLOAD_AUTO || settings->verify || settings->shuffle)
        return false;
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    bool is_ready = ofl_device_is_ready();
    struct offload_region *slower = NULL;
    for (int k = count - 1; k >= 0; k--)
        slower = is_slower(regions[k], is_ready) ? regions[k] : slower;
    for (int k = 0; slower && !is_ready && k < count; k++)
        ofl_want_kernel(regions[k]);
    if (slower && slower->image->ptx)
        *(struct timing *)ofl_local(&own_timing) =
            (struct timing){slower, regions, count, ofl_now()};
    ofl_restore_float_state(float_state);
    errno = saved_errno;
    return slower;
}

void ofl_note_run_for_team(const struct ofl_run *run)
{
    bool is_as_good =
        run->frame.space || (run->cpu_seconds > SHORT_RUN && ofl_matches_team(run->region));
    run->state->runs_on_threads = is_as_good ? 0 : run->state->runs_on_threads + 1;
}

void ofl_note_end_of_team(void)
{
    OFL_HOLD_SIGNALS;
    struct timing *timing = ofl_local_if_any(&own_timing);
    int saved_errno = errno;
    unsigned float_state = ofl_mask_traps();
    ofl_end_team_turn();
    if (timing && timing->region) {
        double seconds = ofl_now() - timing->start;
        if (!ofl_device_is_ready()) {
            ofl_count_loss(timing->region, LIKELY_SAVING * seconds, seconds);
            for (int k = 0; k < timing->count;
                 k++) /* any of them may be the one to move the data */
                if (timing->all[k] != timing->region)
                    ofl_add_arrears(timing->all[k], LIKELY_SAVING * seconds);
        }
        ofl_stop_host_clock(seconds);
        timing->region = NULL;
    }
    ofl_restore_float_state(float_state);
    errno = saved_errno;
}
