/* Only host code outside such loops brings data home, so only its time counts against the GPU. */
#include "placement/host_clock.h"

#include <math.h>

#include "base/local.h"
#include "base/range.h"

static struct ofl_local own_seconds_in_loops = {.size = sizeof(double)};

double ofl_host_seconds_since(_Atomic double *mark, double time)
{
    double now = time - *(double *)ofl_local(&own_seconds_in_loops), before = *mark;
    *mark = now;
    return before > 0 ? ofl_greater(0, now - before) : INFINITY;
}

void ofl_stop_host_clock(double seconds)
{
    *(double *)ofl_local(&own_seconds_in_loops) += seconds;
}
