/* Every form of `atomic`, and `critical`, in regions and in their callees.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * flags: -O0 -fopenmp -fplugin-arg-offload-openmp
 * report: len(regions) == 5 and cpu_iterations == 0
 */
#include <stdio.h>

enum { N = 2000, BINS = 10 };
static int tickets[N], counts[BINS], next, flag, most[BINS];
static double weights[BINS], halved = 0x1p60;
static float singles[BINS];
static struct {
    unsigned low : 5, high : 11;
} bits;

static void add(double *to, double amount)
{
#pragma omp atomic
    *to += amount;
}

static int weigh(const int *values, int n)
{
    int sum = 0, term;
#pragma omp simd reduction(+ : sum) private(term)
    for (int k = 0; k < n; k++) {
        term = values[k] > 0;
        sum += term;
    }
    return sum;
}

int main(void)
{
    long sum = 0;
    int best = -1, at = -1;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        counts[i * i % BINS]++;
#pragma omp atomic update
        singles[i % BINS] = 2 + singles[i % BINS];
#pragma omp atomic
        sum -= i;
        add(&weights[i % 7], i);
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp atomic capture
        tickets[i] = next++;
#pragma omp atomic write
        flag = 3;
    }
#pragma omp parallel for
    for (int i = 0; i < 40; i++) {
        int seen;
#pragma omp atomic read
        seen = flag;
#pragma omp atomic
        halved /= 2;
#pragma omp atomic
        bits.high += seen;
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp atomic compare
        most[i % BINS] = most[i % BINS] < i ? i : most[i % BINS];
    }
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        int score = i * 7919 % N + weigh(counts, BINS);
#pragma omp critical(best)
        if (score > best) {
            best = score;
            at = i;
        }
#pragma omp critical
        sum += tickets[i];
    }
    printf("%d %g %g %ld %d %g %d %d %d %d\n", counts[1], singles[2], weights[3], sum, next, halved,
           bits.high, most[4], best, at);
}
