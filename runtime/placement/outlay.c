/* The driver's thread also loads the code of the regions that have lost by going without. */
#include "placement/outlay.h"

#include "base/local.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/staging_ring.h"
#include "exec/absence.h"
#include "exec/gpu.h"
#include "memory/files.h"
#include "placement/decide.h"
#include "placement/foresight.h"

/* Unless the driver has the code in its cache.  A packed byte stands for about five of text, and
 * large kernels take longest for each. */
#define COMPILED_BYTE_SECONDS 16e-6

/* Our threads have saved time against a sequential program, and that pays for a start in vain.
 * Against OpenMP's they have not. */
#define WEIGHT_BESIDE_TEAM 0.35

#define WEIGHT_OF_FIRST_RUN 0.25 /* which is little sign that more will come */

enum { MOST_IMAGES = 16 };

static _Atomic double forgone; /* what a GPU would have saved the process so far */

/* One for each image.  A library's region could be gone before its turn: dlclose cannot wait for
 * the driver's thread, since it holds a lock that the driver needs. */
static struct offload_region *_Atomic wanted[MOST_IMAGES];

static void want(struct offload_region *region)
{
    struct ofl_region_state *state = ofl_state_of(region);
    if (state->is_wanted || atomic_exchange(&state->is_wanted, true) ||
        !ofl_is_in_executable(region))
        return;
    for (int k = 0; k < MOST_IMAGES; k++) {
        struct offload_region *other = NULL;
        if (atomic_compare_exchange_strong(&wanted[k], &other, region) ||
            other->image == region->image)
            return;
    }
}

double ofl_compiling_seconds(void)
{
    double bytes = 0;
    for (int k = 0; k < MOST_IMAGES && wanted[k]; k++) {
        const struct offload_image *image = wanted[k]->image;
        bytes += image->cubin_count ? 0 : (double)image->ptx->size;
    }
    return COMPILED_BYTE_SECONDS * bytes;
}

static void load_ahead(const struct ofl_device *device)
{
    if (!device) {
        ofl_do_without_gpu();
        return;
    }
    device->enter();
    for (int k = 0; k < MOST_IMAGES && wanted[k]; k++)
        ofl_load_kernels(device, wanted[k]);
    device->leave();
    ofl_open_staging_ring(device);
}

static void consider_driver(struct offload_region *region, double loss)
{
    want(region);
    if (ofl_repays_driver(loss, ofl_settings()->threads, ofl_compiling_seconds()))
        ofl_start_device_ahead(load_ahead);
}

static double weigh(struct offload_region *region, double loss)
{
    return region->has_team || ofl_state_of(region)->replaces_team ? WEIGHT_BESIDE_TEAM * loss
                                                                   : loss;
}

static double weigh_past(struct offload_region *region, double loss)
{
    bool repeats = ofl_state_of(region)->record->runs != 1;
    return weigh(region, repeats ? loss : WEIGHT_OF_FIRST_RUN * loss);
}

/* What guards would have cost the host code since this thread's last run. */
static double host_tax(double seconds_of_run)
{
    static struct ofl_local own_time = {.size = sizeof(double)};
    double *last = ofl_local(&own_time), now = ofl_now();
    double host = *last > 0 ? ofl_greater(0, now - *last - seconds_of_run) : 0;
    *last = now;
    return ofl_tax_for(host);
}

/* A run that loses nothing may be the program's last act, such as a checksum. */
void ofl_count_loss(struct offload_region *region, double loss, double seconds)
{
    double total = ofl_greater(0, forgone - host_tax(seconds)) + weigh_past(region, loss);
    forgone = total;
    total = ofl_foresee(total);
    if (loss > 0)
        consider_driver(region, total);
}

void ofl_expect_loss(struct offload_region *region, double loss)
{
    if (loss > 0)
        consider_driver(region, weigh(region, OFL_WEIGHT_AHEAD * loss));
}

void ofl_expect_more_loss(struct offload_region *region, double so_far, double ahead)
{
    consider_driver(region, ofl_foresee(forgone) + weigh_past(region, so_far) +
                                weigh(region, ofl_weigh_ahead(so_far, ahead)));
}
