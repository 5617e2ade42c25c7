/* What is no region runs on the team's threads, also when only the run finds that out.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * plain: parts/witness.c
 * run: OFFLOAD_DEVICE=gpu
 * stderr: this loop runs on OpenMP's threads: 'witness', called on line
 * report: gpu_iterations == 0
 */
#include <omp.h>
#include <stdio.h>

enum { N = 64, THREADS = 4 };
static int a[N], ready[N];

int witness(int value);
int count_witnesses(void);

static void pipeline(void)
{
#pragma omp for schedule(static, 1)
    for (int i = 1; i < N; i++) { /* note: stays on OpenMP.s threads: .*flush */
        for (int is_ready = i == 1; !is_ready;) {
#pragma omp atomic read
            is_ready = ready[i - 1];
        }
#pragma omp flush
        a[i] = a[i - 1] + omp_get_num_threads();
#pragma omp flush
#pragma omp atomic write
        ready[i] = 1;
    }
}

int main(void)
{
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < N; i++)
        a[i] = witness(i);
    printf("%d\n", count_witnesses());
#pragma omp parallel num_threads(THREADS)
    for (int step = 0; step < 2; step++) {
#pragma omp for
        for (int i = 0; i < N; i++)
            a[i] += witness(i);
    }
    printf("%d\n", count_witnesses());
#pragma omp parallel num_threads(THREADS) /* note: the team runs all its loops itself */
    pipeline();
#pragma omp parallel for ordered num_threads(THREADS)
    for (int i = 0; i < 3; i++) { /* note: stays on OpenMP.s threads: .*ordered */
#pragma omp ordered
        printf("%d\n", a[N - 1 - i]);
    }
#pragma omp parallel num_threads(THREADS) /* note: keeps its team: .*omp task */
#pragma omp single
    for (int i = 0; i < N; i++) {
#pragma omp task
        a[i] = omp_get_num_threads();
    }
#pragma omp parallel sections num_threads(2) /* note: keeps its team: .*omp sections */
    {
        a[0] += omp_get_num_threads();
#pragma omp section
        a[1] += omp_get_num_threads();
    }
    printf("%d %d %d\n", a[0], a[1], a[2]);
}
