/* What the shapes share.  A program, in C or in CUDA, has this form:
 *
 *     while (wants_another_run()) {
 *         set up all that the nest changes
 *         start_timer();
 *         the nest
 *         stop_timer();
 *     }
 *     report(checksum);
 *
 * The first run is not timed: it loads the code, and leaves the data where the nest runs. */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Before a loop that sets up data, so that the data starts where the nest will want it. */
#ifdef _OPENMP
#define SET_UP _Pragma("omp parallel for")
#else
#define SET_UP _Pragma("offload")
#endif

/* From 0 to count - 1.  Sums of small integers are exact in any order, even in a float. */
#define SCATTERED(i, count) ((int)(((unsigned)(i)*2654435761U >> 16) * (count) >> 16))

/* Short runs are noisy, so they are repeated within these limits, and the least time counts. */
enum { MOST_TIMED_RUNS = 5, ENOUGH_MILLISECONDS = 150 };

static struct {
    int runs;
    double start, least, total;
} timer;

static inline void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(2);
    }
}

/* The shape's full size, or a smaller one from the first argument. */
static inline int size_from(int argc, char **argv, int full)
{
    char *end = NULL;
    long size = argc > 1 ? strtol(argv[1], &end, 10) : full;
    if (size < 4 || size > full || (end && *end)) {
        fprintf(stderr, "usage: %s [a size from 4 to %d]\n", argv[0], full);
        exit(2);
    }
    return (int)size;
}

/* Waits for the GPU, and copies no array back. */
static void wait_for_device(void)
{
#if defined __CUDACC__
    cudaDeviceSynchronize();
    cudaError_t error = cudaGetLastError();
    require(error == cudaSuccess, cudaGetErrorString(error));
#elif defined __OFFLOAD__
    /* A thread's kernels run in order, and it waits for one that has a scalar result. */
    int sum = 0;
#pragma offload
    for (int i = 0; i < 64; i++)
        sum += SCATTERED(i + timer.runs, 2);
    require(sum > 0, "the region that waits for the GPU has no result");
#endif
}

static double milliseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static int wants_another_run(void)
{
    return timer.runs <= MOST_TIMED_RUNS && timer.total < ENOUGH_MILLISECONDS;
}

__attribute__((noinline)) static void start_timer(void)
{
    wait_for_device();
    timer.start = milliseconds();
}

__attribute__((noinline)) static void stop_timer(void)
{
    wait_for_device();
    double time = milliseconds() - timer.start;
    if (timer.runs > 0) {
        timer.least = timer.runs == 1 ? time : fmin(timer.least, time);
        timer.total += time;
    }
    timer.runs++;
}

/* An element's share of a checksum.  It depends on the sign and the place, and never cancels. */
static inline double share(double value, long place)
{
    return (fabs(value) + value / 2) * (1 + SCATTERED(place, 8));
}

static inline double checksum_of_floats(const float *values, long count)
{
    double sum = 0;
    for (long i = 0; i < count; i++)
        sum += share(values[i], i);
    return sum;
}

static inline double checksum_of_doubles(const double *values, long count)
{
    double sum = 0;
    for (long i = 0; i < count; i++)
        sum += share(values[i], i);
    return sum;
}

static void report(double checksum)
{
    printf("%.6f %.15e\n", timer.least, checksum);
}

#endif
