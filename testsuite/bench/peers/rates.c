/* The rates of our kernels on resident data, as JSON.  ceilings.cu has what they are measured
 * against. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { REPEATS = 10, LENGTH = 64 << 20 };

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

/* The first run brings the data. */
#define RATE(amount, ...)                                           \
    do {                                                            \
        double start = 0;                                           \
        for (int run = 0; run <= REPEATS; run++) {                  \
            start = run == 1 ? now() : start;                       \
            __VA_ARGS__;                                            \
        }                                                           \
        printf("%.4g", (double)(amount)*REPEATS / (now() - start)); \
    } while (0)

#define DEFINE_MULTIPLY(T)                                                         \
    static void multiply_##T(int n, const T *a, const T *b, T *c)                  \
    {                                                                              \
        _Pragma("offload") for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) \
        {                                                                          \
            T sum = 0;                                                             \
            for (int k = 0; k < n; k++)                                            \
                sum += a[i * n + k] * b[k * n + j];                                \
            c[i * n + j] = sum;                                                    \
        }                                                                          \
    }                                                                              \
    static void rate_##T(int n, T *a, T *b, T *c)                                  \
    {                                                                              \
        _Pragma("offload") for (int k = 0; k < n * n; k++) a[k] = b[k] =           \
            (T)(k * 2654435761U >> 8) / (1 << 24) - (T)0.4;                        \
        printf(", \"" #T " multiply, %d\": ", n);                                  \
        RATE(2.0 * n * n * n, multiply_##T(n, a, b, c));                           \
        double last = 0;                                                           \
        for (int k = 0; k < n; k++)                                                \
            last += (double)a[(n - 1) * n + k] * b[k * n + n - 1];                 \
        if (!(last - c[n * n - 1] < 0.1 && c[n * n - 1] - last < 0.1))             \
            exit(1);                                                               \
    }

DEFINE_MULTIPLY(float)
DEFINE_MULTIPLY(double)

static void triad(long n, double *a, const double *b, const double *c)
{
#pragma offload
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3.0 * c[i];
}

static double dot(long n, const double *a, const double *b)
{
    double sum = 0;
#pragma offload
    for (long i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(void)
{
    double *a = malloc(LENGTH * sizeof *a), *b = malloc(LENGTH * sizeof *b),
           *c = malloc(LENGTH * sizeof *c), sum = 0;
    if (!a || !b || !c)
        exit(1);
#pragma offload
    for (long i = 0; i < LENGTH; i++)
        b[i] = c[i] = 1 + i % 2;
    printf("{\"triad\": ");
    RATE(24.0 * LENGTH, triad(LENGTH, a, b, c));
    printf(", \"dot product\": ");
    RATE(16.0 * LENGTH, sum = dot(LENGTH, a, b));
    for (int n = 4096; n > 4000; n -= 95) {
        rate_float(n, (float *)a, (float *)b, (float *)c);
        rate_double(n, a, b, c);
    }
    puts("}");
    free(a);
    free(b);
    free(c);
    return sum != 10.0 * LENGTH;
}
