/* Loops that put the choice of device to the test.  Built with the plugin, with OpenMP or plain.
 *
 *     loops WORKLOAD SIZE [cold]
 *     loops series SIZE DEGREE
 *
 * prints the median seconds of five repetitions and a checksum.  With `cold` there is one, and the
 * device is not started beforehand.
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PRAGMA(text) _Pragma(#text)
#if defined __OFFLOAD__
#define PARALLEL(...) PRAGMA(offload)
#elif defined _OPENMP
#define PARALLEL(...) PRAGMA(omp parallel for __VA_ARGS__)
#else
#define PARALLEL(...)
#endif

enum { REPETITIONS = 5, STEPS = 1000 };

static int degree;

/* One pass at which sixteen threads are about as fast as the bus. */
static double gaussian(long n, double *x, double *y)
{
    PARALLEL()
    for (long i = 0; i < n * n; i++)
        y[i] = exp(-x[i] * x[i]);
    return 0;
}

/* One pass that brings nothing back.  The degree sets how far the CPU falls behind the bus. */
static double series(long n, double *x, double *y)
{
    double sum = 0;
    PARALLEL(reduction(+ : sum))
    for (long i = 0; i < n * n; i++) {
        double value = 0;
        for (int k = 0; k < degree; k++)
            value = value * x[i] + y[i];
        sum += value;
    }
    return sum;
}

static double dot(long n, double *x, double *y)
{
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        PARALLEL(reduction(+ : sum))
        for (long i = 0; i < n * n; i++)
            sum += x[i] * y[i];
    }
    return sum;
}

static double stencil(long n, double *x, double *y)
{
    for (int step = 0; step < STEPS; step++) {
        const double *from = step % 2 ? y : x;
        double *to = step % 2 ? x : y;
        PARALLEL()
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                to[i * n + j] = 0.25 * (from[i * n + j - 1] + from[i * n + j + 1] +
                                        from[(i - 1) * n + j] + from[(i + 1) * n + j]);
    }
    return 0;
}

static double square(long n, double *x, double *y)
{
    PARALLEL()
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++)
                sum += x[i * n + k] * x[k * n + j];
            y[i * n + j] = sum;
        }
    return 0;
}

/* Neighbouring iterations keep their sums in one cache line. */
static double rows(long n, double *x, double *y)
{
    PARALLEL()
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            y[i] += x[i * n + j] * x[j];
            y[n + i] += x[i * n + j];
        }
    return 0;
}

static const struct workload {
    const char *name;
    double (*compute)(long n, double *x, double *y);
} workloads[] = {{"gaussian", gaussian}, {"series", series}, {"dot", dot},
                 {"stencil", stencil},   {"square", square}, {"rows", rows}};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_once(const struct workload *workload, long n, double *checksum)
{
    double *x = malloc(n * n * sizeof *x), *y = malloc(n * n * sizeof *y);
    if (!x || !y) {
        perror("malloc");
        exit(1);
    }
    for (long i = 0; i < n * n; i++)
        x[i] = y[i] = (double)(i * 7 % 1000) / 1000;
    double start = now();
    *checksum = workload->compute(n, x, y);
    offload_sync();
    double seconds = now() - start;
    for (long i = 0; i < n * n; i++)
        *checksum += y[i] * (double)(1 + i % 3);
    free(x);
    free(y);
    return seconds;
}

static int by_value(const void *left, const void *right)
{
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

int main(int argc, char **argv)
{
    const struct workload *workload = NULL;
    long n = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t k = 0; n > 0 && k < sizeof workloads / sizeof *workloads; k++)
        if (strcmp(argv[1], workloads[k].name) == 0)
            workload = &workloads[k];
    if (!workload) {
        fputs("usage: loops gaussian|series|dot|stencil|square|rows SIZE [cold|DEGREE]\n", stderr);
        return 2;
    }
    degree = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
    int repetitions = argc > 3 && strcmp(argv[3], "cold") == 0 ? 1 : REPETITIONS;
    double seconds[REPETITIONS], checksum;
    if (repetitions > 1)
        offload_init();
    for (int k = 0; k < repetitions; k++)
        seconds[k] = time_once(workload, n, &checksum);
    qsort(seconds, repetitions, sizeof *seconds, by_value);
    printf("%.6f %.10e\n", seconds[repetitions / 2], checksum);
    return 0;
}
