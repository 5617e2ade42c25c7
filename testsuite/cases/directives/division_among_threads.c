/* A loop stays with its team if the program can tell which thread ran an iteration.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * report: gpu_iterations == 0
 */
#include <omp.h>
#include <stdio.h>

enum { N = 4000, THREADS = 4 };
static int kept[N], owner[N];

/* The second loop fills what the first has counted. */
static void compact(void)
{
    int starts[THREADS + 1] = {0};
#pragma omp parallel num_threads(THREADS)
    {
        int me = omp_get_thread_num(), count = 0;
#pragma omp for
        for (int i = 0; i < N; i++) /* note: stays on OpenMP.s threads: .*same iterations */
            count += i % 3 == 0;
        starts[me + 1] = count;
#pragma omp barrier
#pragma omp single
        for (int t = 0; t < THREADS; t++)
            starts[t + 1] += starts[t];
        int at = starts[me];
#pragma omp for
        for (int i = 0; i < N; i++) /* note: stays on OpenMP.s threads */
            if (i % 3 == 0)
                kept[at++] = i;
    }
    printf("%d %d\n", starts[THREADS], kept[N / 4]);
}

int main(void)
{
    int counts[THREADS] = {0}, most = 0;
    compact();
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < N; i++) /* note: depends on which thread */
        owner[i] = omp_get_thread_num();
#pragma omp parallel for num_threads(THREADS) schedule(static, 300)
    for (int i = 0; i < N; i++) /* note: a result for each thread */
        counts[omp_get_thread_num()]++;
#pragma omp parallel num_threads(THREADS)
    {
        int mine = 0;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* note: a result for each thread */
            mine += i;
#pragma omp critical
        most = mine > most ? mine : most;
    }
    printf("%d %d %d\n", owner[N - 1], counts[1], most);
#pragma omp parallel num_threads(THREADS)
    {
        int bonus = 0;
        if (omp_get_thread_num() > 0)
            bonus = 5;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* note: depends on which thread */
            owner[i] += bonus;
    }
    printf("%d %d\n", owner[0], owner[N - 1]);
}
