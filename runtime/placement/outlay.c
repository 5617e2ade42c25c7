/* As the driver starts, threads load the kernels of the regions that have lost by going without. */
#include "placement/outlay.h"

#include "base/local.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/staging_ring.h"
#include "exec/absence.h"
#include "exec/kernels.h"
#include "memory/files.h"
#include "placement/decide.h"
#include "placement/foresight.h"
#include "placement/host_clock.h"

/* Our threads have saved time against a sequential program, and that pays for a start in vain.
 * Against OpenMP's they have not. */
#define WEIGHT_BESIDE_TEAM 0.35

#define WEIGHT_OF_FIRST_RUN 0.25 /* which is little sign that more will come */

/* Unless its cache has them, the loaders take about twice this for each kernel.  That only puts the
 * gain off, and a loss ahead counts half. */
#define SECONDS_PER_KERNEL 6e-3

enum { MOST_WANTED = 1024, MOST_LOADERS = 8 };

static _Atomic double forgone; /* what a GPU would have saved the process so far */

/* A library's region could be gone before its turn: dlclose cannot wait for the driver's thread,
 * since it holds a lock that the driver needs. */
static struct offload_region *_Atomic wanted[MOST_WANTED];
static _Atomic size_t wanted_count, loads_begun;

void ofl_want_kernel(struct offload_region *region)
{
    struct ofl_region_state *state = ofl_state_of(region);
    if (state->is_wanted || atomic_exchange(&state->is_wanted, true) || !region->image->ptx ||
        !ofl_is_in_executable(region) || state->program.unresolved)
        return;
    size_t place = wanted_count++;
    if (place < MOST_WANTED)
        wanted[place] = region;
}

/* Turn 0 is the mover's. */
static void *load_wanted(void *argument)
{
    const struct ofl_device *device = argument;
    device->enter();
    for (size_t turn; !ofl_is_start_abandoned() &&
                      (turn = loads_begun++) <= ofl_min(wanted_count, MOST_WANTED);) {
        struct offload_region *region = wanted[turn ? turn - 1 : 0];
        if (region && turn)
            ofl_load_kernel(device, region, ofl_state_of(region)->last_version);
        else if (region)
            ofl_load_mover(device, region);
    }
    device->leave();
    return NULL;
}

static void load_ahead(const struct ofl_device *device)
{
    if (!device) {
        ofl_do_without_gpu();
        return;
    }
    pthread_t helpers[MOST_LOADERS];
    size_t count = 0,
           most = ofl_min(ofl_min(MOST_LOADERS, wanted_count), ofl_settings()->threads / 2);
    while (count < most && !ofl_start_thread(&helpers[count], load_wanted, (void *)device))
        count++;
    if (!ofl_is_start_abandoned())
        ofl_open_staging_ring(device);
    load_wanted((void *)device);
    while (count)
        pthread_join(helpers[--count], NULL);
}

static void consider_driver(struct offload_region *region, double loss)
{
    ofl_want_kernel(region);
    if (ofl_repays_driver(loss - SECONDS_PER_KERNEL * (double)wanted_count,
                          ofl_settings()->threads))
        ofl_start_device_ahead(load_ahead);
}

static double weigh(struct offload_region *region, double loss)
{
    return region->has_team || ofl_state_of(region)->replaces_team ? WEIGHT_BESIDE_TEAM * loss
                                                                   : loss;
}

static double weigh_past(struct offload_region *region, struct ofl_loss loss)
{
    return weigh(region, loss.repeats ? loss.forgone : WEIGHT_OF_FIRST_RUN * loss.forgone);
}

/* What guards would have cost the host code since this thread's last run. */
static double host_tax(double seconds_of_run)
{
    static struct ofl_local own_mark = {.size = sizeof(_Atomic double)};
    return ofl_tax_for(ofl_host_seconds_since(ofl_local(&own_mark), ofl_now() - seconds_of_run));
}

void ofl_add_arrears(struct offload_region *region, double loss)
{
    struct ofl_region_state *state = ofl_state_of(region);
    state->arrears = state->arrears + loss;
    for (int k = 0; k < region->split.piece_count; k++)
        ofl_add_arrears(region->split.pieces[k], loss);
}

/* A run that loses nothing may be the program's last act, such as a checksum. */
void ofl_count_loss(struct offload_region *region, struct ofl_loss loss)
{
    double taxed = ofl_greater(0, forgone - weigh(region, host_tax(loss.seconds)));
    double total = ofl_greater(0, taxed + weigh_past(region, loss));
    forgone = total;
    total = ofl_foresee(total, weigh(region, 1));
    if (loss.forgone <= 0)
        return;
    ofl_add_arrears(region, loss.forgone);
    consider_driver(region, total);
}

void ofl_expect_loss(struct offload_region *region, double loss)
{
    if (loss > 0)
        consider_driver(region, weigh(region, OFL_WEIGHT_AHEAD * loss));
}

void ofl_expect_more_loss(struct offload_region *region, struct ofl_loss so_far, double ahead)
{
    consider_driver(region, ofl_foresee(forgone, weigh(region, 1)) + weigh_past(region, so_far) +
                                ofl_weigh_ahead(so_far.forgone, ahead));
}
