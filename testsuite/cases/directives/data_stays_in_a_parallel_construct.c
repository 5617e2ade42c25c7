/* One thread stands for a team that only repeats its work, so the arrays never come back, although
 * libgomp's threads exist and the program prints.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * report: cpu_iterations == 0 and bytes_to_host < 1000 and bytes_to_device < 1000
 */
#include <omp.h>
#include <stdio.h>

enum { N = 4000 };
static long u[N], v[N], product;

static long dot(const long *p, const long *q)
{
#pragma omp single
    product = 0;
#pragma omp for reduction(+ : product)
    for (int i = 0; i < N; i++) /* note: runs in parallel */
        product += p[i] * q[i];
    long result = product;
#pragma omp barrier
    return result;
}

int main(void)
{
    int threads = 0;
#pragma omp parallel num_threads(3) /* note: keeps its team: .*depends on the team */
#pragma omp master
    threads = omp_get_num_threads();
#pragma omp parallel /* note: one thread runs this */
    {
#pragma omp for
        for (int i = 0; i < N; i++)
            u[i] = v[i] = i % 7;
        for (int step = 0; step < 4; step++) {
            long scale = dot(u, v) % 5;
#pragma omp for simd schedule(static) nowait
            for (int i = 1; i < N; i++)
                v[i] = (u[i - 1] + scale) % 11;
#pragma omp barrier
#pragma omp master
            printf("%d %ld\n", threads, scale);
        }
    }
}
