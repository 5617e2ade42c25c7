/* The report says that data stays across constructs that one thread stands for, and names the one
 * that keeps its team.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 */
#include <stdio.h>

enum { N = 3000, STEPS = 3 };
static int a[N], b[N], left, right;

int main(void)
{
    for (int t = 0; t < STEPS; t++) { /* note: data stays on the device across this loop */
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            a[i] += i;
#pragma omp target teams distribute parallel for
        for (int i = 0; i < N; i++)
            b[i] += a[i];
#pragma omp parallel
        {
#pragma omp for
            for (int i = 0; i < N; i++)
                a[i] += b[i] % 7;
#pragma omp for
            for (int i = 0; i < N; i++)
                b[i] -= a[N - 1 - i];
        }
    }
    for (int t = 0; t < STEPS; t++) { /* note: data is copied to the device and back */
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            a[i] += b[i];
#pragma omp parallel sections /* note: runs on OpenMP.s threads, which brings all data back */
        {
            left += a[0];
#pragma omp section
            right += a[N - 1];
        }
    }
    printf("%d %d\n", left, right);
    return 0;
}
