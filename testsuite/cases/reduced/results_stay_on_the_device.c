/* A sum that only later regions use never comes to the host.  All values are exact.
 * flags: -O2 -g -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_THREADS=2
 * off gpu: in order
 * report: copies_to_host <= 2 * 10 + 18
 */
#include <errno.h>
#include <math.h>

#include "../ordinary/digest.h"

enum { SIZE = 1024, STEPS = 10 };
static double x[SIZE], r[SIZE], p[SIZE];
static float in[SIZE], out[SIZE];

/* Each step waits only for `left`. */
static void descend(int n)
{
    for (int step = 0; step < STEPS; step++) {
        double weight = SIZE, left = 0;
#pragma offload
        for (int i = 0; i < n; i++) /* note: stays on the device for the loops that use it */
            weight += p[i] * p[i];
        double alpha = (step + 1) * 1024 / weight;
#pragma offload
        for (int i = 0; i < n; i++)
            x[i] += alpha * p[i];
#pragma offload
        for (int i = 0; i < n; i++) {
            r[i] -= 2 * alpha * p[i];
            left += r[i] * r[i];
        }
        if (left > 1e12)
            break;
    }
}

static __attribute__((noinline)) void normalise(float *to, const float *from, int n, int count,
                                                float bias)
{
    float squares = 0;
#pragma offload
    for (int i = 0; i < n; i++) /* note: stays on the device for the loops that use it */
        squares += from[i] * from[i];
    squares = 1 / sqrtf(squares / SIZE + bias);
#pragma offload device(cpu)
    for (int i = 0; i < count; i++)
        to[i] = from[i] * squares;
}

/* No region needs the product or the root, but the root sets errno. */
static __attribute__((noinline)) void leave_values_unused(int n)
{
    double sum = 0, squares = 0;
#pragma offload
    for (int i = 0; i < n; i++)
        sum -= p[i] * p[i];
#pragma offload
    for (int i = 0; i < n; i++)
        squares += p[i] * p[i];
    double product = sum * squares, root = sqrt(sum);
    (void)product, (void)root;
#pragma offload
    for (int i = 0; i < n; i++)
        x[i] = sum * p[i];
#pragma offload
    for (int i = 0; i < n; i++)
        r[i] = squares * p[i];
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < SIZE; k++)
        in[k] = (float)(p[k] = k % 2 ? 1 : -1), r[k] = k % 5;
    descend(SIZE * argc);
    SHOW(x), SHOW(r);
    normalise(out, in, SIZE, SIZE * argc, 3);
    SHOW(out);
    errno = 0;
    normalise(out, in, SIZE, argc - 1, -2); /* the second loop has no trips, and runs as written */
    printf("%d\n", errno == EDOM);
    normalise(out, in, argc - 1, SIZE, 16);
    SHOW(out);
    errno = 0;
    leave_values_unused(SIZE * argc);
    printf("%d %g %g\n", errno == EDOM, x[1], r[1]);
}
