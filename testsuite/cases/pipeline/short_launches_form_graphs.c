/* Sequences of short regions are submitted together: with the same arguments, with the step's
 * number, with shrinking grids, and with a result that is waited for in every step.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and launches < runs / 2
 */
#include <stdio.h>

enum { N = 600, STEPS = 400 };

static unsigned a[N], b[N];

static void mix(int n, unsigned *restrict to, const unsigned *restrict from, unsigned salt)
{
#pragma offload
    for (int i = 0; i < n; i++)
        to[i] = 3 * to[i] + from[n - 1 - i] + salt;
}

static unsigned total(const unsigned *x)
{
    unsigned sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += x[i] * i;
    return sum;
}

int main(void)
{
    for (int step = 0; step < STEPS; step++)
        mix(N, a, b, 1), mix(N, b, a, 2);
    printf("%u\n", total(a));
    for (int step = 0; step < STEPS; step++)
        mix(N - step, a, b, step), mix(N, b, a, 2);
    printf("%u\n", total(b));
    unsigned sum = 0;
    for (int step = 0; step < STEPS / 8; step++) {
        mix(N, a, b, sum), mix(N, b, a, 1), mix(N / 2, a, b, 2), mix(N, b, a, 3);
        sum = total(b);
    }
    printf("%u %u\n", sum, a[1]);
    return 0;
}
