/* A time loop with a halo, a histogram and a sum, on the main thread and then on two at once. */
#include "sweeps.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

_Thread_local const struct sweep *current_sweep;

static unsigned long sweep_once(const unsigned long *from, unsigned long *to, unsigned long *bins)
{
    unsigned long sum = 0;
#pragma offload
    for (long i = 0; i < ROWS; i++) {
        unsigned long left = from[i * WIDTH], right = from[(i + 2) * WIDTH];
        to[(i + 1) * WIDTH] = left + 3 * right;
        bins[left % BINS]++;
        sum += right;
    }
    return sum;
}

static void *sweep_often(void *result)
{
    enum { COUNT = (ROWS + 2) * WIDTH, STEPS = 4 };
    unsigned long *u = calloc(COUNT, sizeof *u), *v = calloc(COUNT, sizeof *v), digest = 0;
    struct sweep sweep = {u, v, calloc(BINS, sizeof *sweep.bins)};
    current_sweep = &sweep;
    for (long i = 0; i < COUNT; i += WIDTH)
        u[i] = i * i % 1009;
    for (int step = 0; step < STEPS; step++) {
        digest += sweep_once(sweep.from, sweep.to, sweep.bins);
        sweep = (struct sweep){sweep.to, sweep.from, sweep.bins};
    }
    for (long i = 0; i < COUNT; i += WIDTH)
        digest = 31 * digest + u[i] + sweep.bins[i / WIDTH % BINS];
    *(unsigned long *)result = digest;
    current_sweep = NULL;
    free(u);
    free(v);
    free(sweep.bins);
    return NULL;
}

int main(void)
{
    unsigned long digests[3];
    pthread_t other;
    sweep_often(&digests[0]);
    if (pthread_create(&other, NULL, sweep_often, &digests[1]) != 0)
        return 1;
    sweep_often(&digests[2]);
    pthread_join(other, NULL);
    printf("%lu %lu %lu\n", digests[0], digests[1], digests[2]);
    return 0;
}
