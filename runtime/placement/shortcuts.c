/* A shortcut never starts the driver, and goes only where its data is.  Its kernel must be loaded
 * first, so by default it waits until going without has cost as much. */
#include "placement/shortcuts.h"

#include "base/float_state.h"
#include "base/settings.h"
#include "placement/estimate.h"

#define LOAD_SECONDS 30e-3 /* for a small kernel that the driver's cache lacks */
#define FUSION_SAVING 0.25 /* of its kernel's time */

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

/* A glue kernel would keep its data on the GPU even if no region wanted it there.  So the host has
 * a turn after 16 runs, 64, 256 and so on, and the data comes back only if a region takes it. */
static bool is_turn_of_host(struct ofl_run *run)
{
    uint64_t runs = ++run->state->glue_runs;
    return runs >= 16 && (runs & (runs - 1)) == 0 && __builtin_ctzll(runs) % 2 == 0;
}

bool ofl_gains_by_shortcut(struct ofl_run *run)
{
    bool is_named = ofl_wish_for(run->region) == OFFLOAD_GPU,
         is_glue = run->region->shortcut == OFFLOAD_GLUE_KERNEL;
    if (is_named && !is_glue)
        return true;
    struct ofl_costs costs = ofl_estimate(run);
    double gain = costs.cpu + costs.to_cpu - costs.kernel - costs.to_gpu;
    if (gain <= 0 || costs.to_cpu == 0)
        return false;
    int stands_for = 1 + run->state->shortcut.wait / 2; /* with the runs that were passed over */
    run->state->arrears =
        run->state->arrears + stands_for * (is_glue ? gain : FUSION_SAVING * costs.kernel);
    return (is_named || run->state->arrears >= LOAD_SECONDS) && !(is_glue && is_turn_of_host(run));
}
