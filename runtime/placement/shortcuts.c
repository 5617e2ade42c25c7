/* A shortcut never starts the driver, and goes only where its data is.  Its kernel must be loaded
 * first, so by default it waits until going without has cost as much. */
#include "placement/shortcuts.h"

#include "base/float_state.h"
#include "base/settings.h"
#include "placement/estimate.h"

#define LOAD_SECONDS 30e-3 /* for a small kernel that the driver's cache lacks */
#define FUSION_SAVING 0.25 /* of its kernel's time */

enum { RUNS_ON_TRUST = 15 };

/* The GPU keeps subnormal numbers, and a glue kernel must give the host's bits.  Under `hybrid` a
 * fusion's members divide their work with other regions. */
bool ofl_may_take_shortcut(struct offload_region *region)
{
    enum offload_device wish = ofl_wish_for(region);
    bool suits = region->shortcut == OFFLOAD_GLUE_KERNEL
                     ? ofl_has_default_float_mode()
                     : wish == OFFLOAD_GPU || (wish == OFFLOAD_AUTO && offload_v2_resident);
    return suits && !ofl_settings()->verify && !ofl_is_backing_off(&ofl_state_of(region)->shortcut);
}

/* A glue kernel is for a loop that would make the host wait. */
static double gain_of(const struct ofl_run *run, struct ofl_costs costs)
{
    double gain = costs.cpu + costs.to_cpu - costs.kernel - costs.to_gpu;
    if (gain <= 0 || costs.to_cpu == 0)
        return 0;
    return run->region->shortcut == OFFLOAD_GLUE_KERNEL ? gain : FUSION_SAVING * costs.kernel;
}

bool ofl_gains_by_shortcut(struct ofl_run *run)
{
    bool is_named = ofl_wish_for(run->region) == OFFLOAD_GPU;
    if (is_named && run->region->shortcut == OFFLOAD_FUSION)
        return true;
    struct ofl_history *history = ofl_history_of(run);
    int trusted = history->trusted_runs;
    if (trusted > 0) {
        history->trusted_runs = trusted - 1;
        return true;
    }
    struct ofl_costs costs = ofl_estimate(run);
    double gain = gain_of(run, costs);
    int stands_for = 1 + run->state->shortcut.wait / 2; /* with the runs that were passed over */
    run->state->arrears = run->state->arrears + gain * stands_for;
    if (gain == 0 || (!is_named && run->state->arrears < LOAD_SECONDS))
        return false;
    history->trusted_runs = costs.to_gpu == 0 ? RUNS_ON_TRUST : 0;
    return true;
}
