/* A counted host loop keeps offload_v2_remaining up to date.  The losses in a stretch of trips,
 * divided by how far that has fallen, are a rate, whichever regions the loop runs and how often. */
#include "placement/foresight.h"

#include <stdint.h>

#include "base/local.h"
#include "offload_abi.h"
#include "placement/decide.h"

/* A stretch has at least these losses and trips.  One may still hold page faults, or a thread that
 * woke late, so the lower rate of the last two is believed. */
#define STRETCH_SECONDS 2e-3
enum { STRETCH_TRIPS = 2 };

#define TELLING_TRIP 0.1 /* seconds of losses in one trip, which no such accident explains */

/* The first moments are slow, with page faults and threads that start, so the more is at stake, the
 * longer a rate must have held. */
#define GREATEST_LEVERAGE 16

#define LEVERAGE_IF_UNSURE 1.0 /* of a loop that may leave early, as one that converges does */

#define WEIGHT_BEHIND 0.25 /* bounds the loss if the rate misleads */

__attribute__((visibility("default"))) _Thread_local uint64_t offload_v2_remaining;

struct loop {
    uint64_t remaining; /* as last seen */
    double before;      /* the losses before the loop */
    double bygone;      /* what does not count of the losses in loops that have ended */
    double rates[2];    /* of the last two stretches, or 0 */
    struct stretch {
        uint64_t remaining; /* this and the next are as at its start */
        double forgone;
        unsigned trips;
    } stretch;
};

static struct ofl_local own_loop = {.size = sizeof(struct loop)};

static void note_trip(struct loop *loop, uint64_t remaining, double forgone)
{
    double lost = forgone - loop->stretch.forgone;
    if ((++loop->stretch.trips < STRETCH_TRIPS && lost < TELLING_TRIP) || lost < STRETCH_SECONDS)
        return;
    double rate = lost / (double)(loop->stretch.remaining - remaining);
    loop->rates[0] = loop->rates[1] == 0 && lost >= 2 * TELLING_TRIP ? rate : loop->rates[1];
    loop->rates[1] = rate;
    loop->stretch = (struct stretch){remaining, forgone, 0};
}

double ofl_weigh_ahead(double so_far, double ahead)
{
    return ofl_lesser(OFL_WEIGHT_AHEAD * ahead, GREATEST_LEVERAGE * so_far);
}

double ofl_foresee(double forgone, double weight)
{
    struct loop *loop = ofl_local(&own_loop);
    uint64_t remaining = offload_v2_remaining;
    loop->bygone = ofl_lesser(loop->bygone, forgone);
    forgone -= loop->bygone;
    if (remaining > loop->remaining || remaining == 0) { /* a new loop, or none */
        double bygone =
            loop->rates[0] > 0 ? (1 - WEIGHT_BEHIND) * ofl_greater(0, forgone - loop->before) : 0;
        loop->bygone += bygone;
        forgone -= bygone;
        loop->before = forgone;
        loop->rates[0] = loop->rates[1] = 0;
        loop->stretch = (struct stretch){remaining, forgone, 0};
    } else if (remaining < loop->remaining) {
        note_trip(loop, remaining, forgone);
    }
    loop->remaining = remaining;
    double rate = ofl_lesser(loop->rates[0], loop->rates[1]);
    if (rate == 0)
        return forgone;
    double so_far = forgone - loop->before;
    double ahead = ofl_weigh_ahead(so_far, rate * (double)remaining);
    if (remaining % 2)
        ahead = ofl_lesser(ahead, LEVERAGE_IF_UNSURE * so_far / weight);
    return loop->before + ofl_greater(ahead, WEIGHT_BEHIND * so_far);
}
