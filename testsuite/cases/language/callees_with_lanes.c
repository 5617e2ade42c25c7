/* A function in another file that is blocked for vector units gives each lane a GPU thread, unless
 * its lanes meet.
 * with: scratch/lanes.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=2
 * report: cpu_iterations == 0
 */
#include "../ordinary/digest.h"
#include "scratch/lanes.h"

enum { GROUPS = 50, WEIGHTS = 7 };
static int in[GROUPS * LANES], out[GROUPS * LANES], weights[WEIGHTS];

#define FOR_EACH_GROUP(function)                                           \
    _Pragma("offload") for (int group = 0; group < GROUPS * argc; group++) \
        function(out, in, weights, WEIGHTS *argc, group);                  \
    SHOW(out)

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < GROUPS * LANES; k++)
        in[k] = weights[k % WEIGHTS] = (int)(scatter(k) % 99);
    FOR_EACH_GROUP(add_moments);
    FOR_EACH_GROUP(add_neighbours);
    FOR_EACH_GROUP(add_first_lane);
    FOR_EACH_GROUP(add_total);
    FOR_EACH_GROUP(add_from_own_row);
    FOR_EACH_GROUP(add_after_partial_fill);
}
