/* Loops long enough for several points in each thread, and histograms in shared memory.
 * flags: -O2
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 270001, BINS = 5000 };

struct bin {
    long total;
    double weight;
};

static long two_updates(int n, int *x, int *y, const int *step)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < n; i++) {
        x[i] += step[i] % 5;
        y[i] -= 2 * step[i];
        sum += y[i];
    }
    return sum;
}

static void count(int n, const int *keys, unsigned *counts, struct bin *bins)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int key = keys[i] % BINS;
        counts[key]++;
        bins[abs(key) % 7].total -= 1000003L * keys[i];
        bins[abs(key) % 7].weight += 0.5;
    }
}

int main(void)
{
    static int x[N], y[N], step[N];
    static unsigned counts[2 * BINS];
    static struct bin bins[7];
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        step[i] = i * 37 % 20011 - 300;
    printf("%ld\n", two_updates(N, x, y, step));
    printf("%ld\n", two_updates(N, x, y, x));
    count(30011, step, counts + BINS, bins);
    for (int i = 0; i < N; i++)
        hash = hash * 31 + x[i] + 3L * y[i] + counts[i % (2 * BINS)];
    for (int k = 0; k < 7; k++)
        printf("%ld %.1f\n", bins[k].total, bins[k].weight);
    printf("%lu\n", hash);
    return 0;
}
