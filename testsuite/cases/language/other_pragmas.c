/* The directive beside other pragmas, and beside itself.
 * flags: -O2 -fopenmp
 * report: cpu_iterations == 0 and gpu_iterations == 300
 */
#include <stdio.h>

static int a[100];

int main(void)
{
#pragma offload
#pragma GCC unroll 4
    for (int i = 0; i < 100; i++)
        a[i] = i;
#pragma offload
#pragma GCC ivdep
    for (int i = 0; i < 100; i++)
        a[i] *= 3;
#pragma offload
#pragma offload
    for (int i = 0; i < 100; i++)
        a[i]--;
#pragma offload /* warning: has no effect */
#pragma omp simd
    for (int i = 0; i < 100; i++)
        a[i] += 5;
    printf("%d\n", a[77]);
    return 0;
}
