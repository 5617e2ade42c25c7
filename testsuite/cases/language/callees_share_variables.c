/* Variables that functions which are not inlined write for every iteration.  Sums stay on the GPU.
 * What a callee overwrites, and the program needs afterwards, keeps the loop in order.
 * with: scratch/helpers.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=3
 * report: gpu_iterations == 100 and cpu_iterations == 300
 * stderr: its iterations meet in what 'keep_least'
 * stderr: 'work' on line \d+ may overlap 'what a called function touches'
 */
#include <stdio.h>

#include "scratch/helpers.h"

enum { N = 100, K = 8 };
static int work[K], y[N];
static long calls;

static void count_leaves(int depth, long *leaves)
{
    calls++;
    if (depth < 2) {
        ++*leaves;
        return;
    }
    count_leaves(depth - 1, leaves);
    count_leaves(depth - 2, leaves);
}

static void reset_work(int depth, int i)
{
    for (int k = 0; k < K; k++)
        work[k] = i + k;
    if (depth)
        reset_work(depth - 1, i + 1);
}

int main(void)
{
    long leaves = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        count_leaves(i % 6, &leaves);

    double least = N;
    int at = -1;
#pragma offload
    for (int i = 0; i < N; i++)
        keep_least(&least, &at, (i + 3) % 11, i);

#pragma offload
    for (int i = 0; i < N; i++) {
        reset_work(2, i);
        y[i] = work[i % K];
    }

    static struct {
        int window[K], bins[K];
    } both;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < K; k++)
            both.window[k] = y[(i + k) % N];
        both.bins[y[i] % K] += both.window[i % K];
    }
    printf("%ld %ld %g %d %d %d\n", calls, leaves, least, at, y[N / 2], both.bins[2]);
    return 0;
}
