/* Timing for the overhead benchmarks.  Each prints lines of a name, a tab and a figure. */
#ifndef OVERHEAD_H
#define OVERHEAD_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL __attribute__((noipa))

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Prints the least of several timings, in milliseconds. */
#define MEASURE(name, state, statement)                      \
    do {                                                     \
        double least = 1e9;                                  \
        for (int attempt = 0; attempt < 5; attempt++) {      \
            double start = now();                            \
            statement;                                       \
            double taken = now() - start;                    \
            least = taken < least ? taken : least;           \
        }                                                    \
        printf("%s%s (ms)\t%g\n", name, state, 1e3 * least); \
    } while (0)

/* Runs `measure` with an empty device, and again with an unrelated array left there. */
static inline void in_both_states(void (*measure)(const char *state))
{
    enum { COUNT = 1 << 20 };
    measure("");
    float *other = malloc(COUNT * sizeof *other);
#pragma offload
    for (int i = 0; i < COUNT; i++)
        other[i] = (float)i;
    measure(", other data resident");
    if (other[7] != 7)
        abort();
    free(other);
}

#endif
