/* One thread can stand for a team whose others would only add zeros, and be counted.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu OMP_NUM_THREADS=3
 * run: OFFLOAD_DEVICE=gpu OMP_NUM_THREADS=3 OMP_THREAD_LIMIT=3
 * report: gpu_iterations >= 2000
 */
#include <omp.h>

#include "../ordinary/digest.h"

enum { SIZE = 2000, BINS = 7 };
static long sum, bins[BINS];

int main(void)
{
    int threads = 0, biased = 0;
    omp_set_num_threads(3);
#pragma omp parallel /* note: one thread runs this */
    {
        long part = 0, own[BINS];
        for (int k = 0; k < BINS; k++)
            own[k] = 0;
#pragma omp for nowait
        for (int i = 0; i < SIZE; i++)
            part += i, own[scatter(i) % BINS]++;
#pragma omp atomic
        sum += part;
#pragma omp critical
        for (int k = 0; k < BINS; k++)
            bins[k] += own[k];
#pragma omp master
        threads = omp_get_num_threads();
    }
    printf("%ld\n", (long)sum), SHOW(bins), printf("%ld\n", (long)threads);
#pragma omp parallel /* note: one thread runs this */
#pragma omp single
    threads += omp_get_num_threads();
#pragma omp parallel /* note: keeps its team */
    {
        int part = 1;
#pragma omp for
        for (int i = 0; i < SIZE; i++)
            part += i;
#pragma omp critical
        biased += part;
    }
#pragma omp parallel /* note: keeps its team */
    {
        int part = 0;
#pragma omp for
        for (int i = 0; i < SIZE; i++)
            part += i;
#pragma omp critical
        biased += part, threads++;
    }
    printf("%ld\n", (long)threads), printf("%ld\n", (long)biased);
}
