/* A scan and a compaction as people write them, on resident data.  It prints each one's least time
 * in milliseconds, and a checksum. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "workload.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static int scan(int *out, const int *in)
{
    int sum = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        out[i] = sum;
        sum += in[i];
    }
    return sum ? N : 0;
}

static int compact(int *out, const int *in)
{
    int count = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (in[i] & 1)
            out[count++] = in[i];
    return count;
}

static void measure(const char *name, int (*run)(int *, const int *), int *out, const int *in)
{
    double least = 1e9;
    int count = 0;
    for (int k = 0; k < RUNS; k++) {
        double start = now();
        count = run(out, in);
        double time = now() - start;
        least = time < least ? time : least;
    }
    unsigned checksum = 0;
#pragma offload
    for (int i = 0; i < count; i++)
        checksum += (unsigned)out[i] * (unsigned)i;
    printf("%s %.4f %u\n", name, least, checksum);
}

int main(void)
{
    int *in = malloc(N * sizeof *in), *out = calloc(N, sizeof *out);
#pragma offload
    for (int i = 0; i < N; i++)
        in[i] = ELEMENT(i);
    measure("scan", scan, out, in);
    measure("compaction", compact, out, in);
    free(in);
    free(out);
}
