/* Sums pass from one function to the next without coming to the host.  A function waits for the
 * first that it is given, and then the time loop only for its test.  All values are exact.
 * flags: -O2 -g
 * with: vectors/operations.c
 * report: waits <= 30 + 8
 */
#include "../ordinary/digest.h"
#include "vectors/operations.h"

enum { SIZE = 1024, STEPS = 30 };
static double signs[SIZE], x[SIZE], y[SIZE];
static float ones[SIZE], z[SIZE];

static __attribute__((noinline)) void add(int n, double a, double *to)
{
#pragma offload
    for (int i = 0; i < n; i++)
        to[i] += a;
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = SIZE * argc;
    for (int k = 0; k < SIZE; k++)
        signs[k] = k % 2 ? 1 : -1, y[k] = z[k] = (float)(k % 5), ones[k] = k > 0;
    for (int step = 0; step < STEPS; step++) {
        double alpha = 512 * (step + 1) / dot(n, signs, signs);
        axpy(n, alpha, signs, x);
        axpy(n, 3 - -alpha, signs, y);

        scale(n, (float)(sum_of(n, ones) - 1025.0), z);
        add(n, sum_of(n, ones) * 0.25F + 1, x);

        double count = 0;
#pragma offload
        for (int i = 0; i < n; i++)
            count += signs[i] * signs[i];
        double total = axpy_and_sum(n, count, signs, y);
#pragma offload
        for (int i = 0; i < n; i++)
            x[i] += total / 8;

        if (dot(n, x, x) < 0)
            break;
    }
    SHOW(x), SHOW(y), SHOW(z);
}
