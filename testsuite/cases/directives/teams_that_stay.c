/* What depends on the number of threads keeps its team, and its loops still become regions.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * with: parts/orphan.c
 * report: len(regions) == 6 and cpu_iterations == 0
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, THREADS = 4, BINS = 16 };
static int a[N], bias;
#pragma omp threadprivate(bias)

void scale(int *values, int n, int factor);

int main(void)
{
    long total = 0, slots[THREADS], bins[BINS] = {0};
    int arrivals = 0, per_thread = 0;
#pragma omp parallel num_threads(THREADS) /* note: keeps its team: .*every thread runs this */
    {
        long mine = 1;
#pragma omp for
        for (int i = 0; i < N; i++)
            a[i] = i * 13 % 64;
#pragma omp for nowait
        for (int i = 0; i < N; i++)
            mine += a[i];
#pragma omp critical
        total += mine;
#pragma omp atomic
        arrivals++;
    }
#pragma omp parallel num_threads(THREADS) /* note: keeps its team: .*omp_get_thread_num */
    {
        int me = omp_get_thread_num(), *own = calloc(BINS, sizeof *own);
        slots[me] = 100;
#pragma omp for
        for (int i = 0; i < N; i++) {
            own[a[i] % BINS]++;
            slots[me] += a[i];
        }
        for (int k = 0; k < BINS; k++) {
#pragma omp atomic
            bins[k] += own[k];
        }
        free(own);
    }
#pragma omp parallel num_threads(THREADS) /* note: keeps its team: .*another file */
    for (int step = 0; step < 3; step++)
        scale(a, N, 3);
#pragma omp parallel num_threads(THREADS) reduction(+ : per_thread)
    {
        per_thread++;
#pragma omp for
        for (int i = 0; i < N; i++)
            per_thread += a[i];
    }
    bias = 7;
#pragma omp parallel for copyin(bias) num_threads(THREADS) schedule(dynamic)
    for (int i = 0; i < N; i++)
        a[i] += bias + omp_get_num_threads();
#pragma omp parallel num_threads(THREADS) reduction(+ : total)
    total += bias;
    printf("%ld %d %ld %ld %d %d\n", total, arrivals, slots[0] + slots[1] + slots[2] + slots[3],
           bins[3], per_thread, a[N - 1]);
}
