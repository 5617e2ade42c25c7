/* What the workloads share.  Define one of VARIANT_OFFLOAD, VARIANT_HOST (OpenMP threads),
 * VARIANT_OMP (OpenMP target), VARIANT_ACC and VARIANT_CUDA; with the last, perhaps VARIANT_TUNED.
 *
 * The timed span is compute() and fetch_results(): it starts with the inputs in host memory and
 * ends with the results there.  The program prints one line of JSON.  Its argument is the number of
 * repetitions.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "directives.h"

#ifdef VARIANT_CUDA
#include "cuda_harness.cuh"
#else
#include <offload.h>
#define HD
#define RESULT(array, count) offload_sync_range(array, (size_t)(count) * sizeof *(array))
#endif

static void setup(void);
static void compute(void);
static void fetch_results(void);
static double finish(void); /* returns the checksum, and frees the data */

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static inline void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block) {
        perror("malloc");
        exit(2);
    }
    return block;
}

#define NEW(T, n) ((T *)allocate((size_t)(n) * sizeof(T)))

static inline uint32_t hash(uint64_t i)
{
    i = (i + 1) * 0x9E3779B97F4A7C15ULL;
    i ^= i >> 29;
    return (i * 0xBF58476D1CE4E5B9ULL) >> 32;
}

/* In (0, 1]. */
static inline double rnd(uint64_t i)
{
    return (hash(i) + 1.0) / 4294967296.0;
}

static inline double weight(long i)
{
    return 1 + (hash(i) & 7);
}

struct share {
    double (*work)(long, long);
    long lo, hi;
    double result;
};

static void *do_share(void *argument)
{
    struct share *share = (struct share *)argument;
    share->result = share->work(share->lo, share->hi);
    return NULL;
}

/* Initialisation and checksums are not timed, and use plain threads in every variant. */
static inline double spread(long n, double (*work)(long, long))
{
    enum { THREADS = 16 };
    struct share shares[THREADS];
    pthread_t threads[THREADS];
    double sum = 0;
    for (int k = 0; k < THREADS; k++) {
        shares[k] = (struct share){work, n * k / THREADS, n * (k + 1) / THREADS, 0};
        if (pthread_create(&threads[k], NULL, do_share, &shares[k]) != 0)
            exit(2);
    }
    for (int k = 0; k < THREADS; k++) {
        pthread_join(threads[k], NULL);
        sum += shares[k].result;
    }
    return sum;
}

/* Starts the device and loads the code.  Returns whether the variant runs where it should. */
static int warm_up(void)
{
    int good = 0;
#if defined VARIANT_OMP
#pragma omp target map(tofrom : good)
    good = !omp_is_initial_device();
#elif defined VARIANT_ACC
#pragma acc parallel num_gangs(1) copy(good)
    good = acc_on_device(acc_device_nvidia);
#elif defined VARIANT_CUDA
    good = start_cuda();
#elif defined VARIANT_HOST
#pragma omp parallel reduction(+ : good)
    good++;
#else
    int numbers[1024];
    offload_init();
    OFFLOAD
    for (int i = 0; i < 1024; i++)
        numbers[i] = i;
    good = numbers[1023] == 1023;
#endif
    return good;
}

int main(int argc, char **argv)
{
    int repetitions = argc > 1 ? atoi(argv[1]) : 3;
    double start = now();
    if (!warm_up()) {
        fputs("this variant cannot reach the GPU\n", stderr);
        return 3;
    }
    printf("{\"start\": %.4f, \"runs\": [", now() - start);
    for (int k = 0; k < repetitions; k++) {
        setup();
        start = now();
        compute();
        fetch_results();
        double seconds = now() - start;
        printf("%s{\"seconds\": %.6f, \"checksum\": %.10e}", k ? ", " : "", seconds, finish());
    }
#ifdef VARIANT_CUDA
    printf("], \"kernel_seconds\": %.6f}\n", kernel_seconds);
#else
    printf("]}\n");
#endif
    return 0;
}

#endif
