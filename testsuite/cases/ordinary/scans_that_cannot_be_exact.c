/* Each of these scans would be wrong if its steps were combined, so the run goes back to the loop.
 * Until then, stores that were to be apart may race.
 * stderr: steps of 'x' overflow or cancel
 * stderr: 'peak' meets a NaN
 * stderr: 'at' moves both ways
 * report: gpu_iterations == 0
 * run: OFFLOAD_DEVICE=gpu SIM_RACES=0
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=3
 */
#include <math.h>

#include "digest.h"

enum { N = 3000 };
static double out[N], in[N];
static int sizes[N], packed[2 * N];

int main(int argc, char **argv)
{
    (void)argv;
    double x = argc - 1, peak = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        out[i] = x = 0x1p400 * (x - in[i]);
    for (int i = 0; i < N; i++) {
        in[i] = i == 1000 ? NAN : scatter(i) % 50;
        sizes[i] = i % 7 == 6 ? -2 : 2;
    }
#pragma offload
    for (int i = 0; i < N; i++)
        out[i] = peak = peak > in[i] ? peak : in[i];
    printf("%g %g %g\n", out[999], out[1001], out[1002]);
    int at = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < sizes[i]; k++)
            packed[at + k] = i;
        at += sizes[i];
    }
    printf("%g %d\n", x, at);
    SHOW(packed);

    /* Without its falls, the depth would leave the stack. */
    static int stack[8], beyond[N];
    int depth = 0;
    for (int i = 0; i < N; i++)
        sizes[i] = i % 8 < 4 ? 1 : -1;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < sizes[i]; k++)
            stack[depth + k] = i;
        depth += sizes[i];
    }
    SHOW(stack), SHOW(beyond);
}
