/* Targets work in the host's memory, but keep their own scalars.  Data constructs move nothing.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * report: len(regions) == 5 and cpu_iterations == 0 and bytes_to_host < 5 * 8192
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 8192 };

#pragma omp declare target
static int calls;
static int twice(int x)
{
    return 2 * x;
}
#pragma omp end declare target

int main(void)
{
    int n = N, own = 1, mapped = 1, by_default = 1, i = -1, *a = malloc(N * sizeof *a);
    int *on_device = omp_target_alloc(N * sizeof *a, omp_get_default_device());
    long sum = 0;
#pragma omp target enter data map(alloc : a [0:n])
#pragma omp target teams distribute parallel for simd num_teams(4) nowait depend(out : a[0])
    for (int k = 0; k < n; k++)
        a[k] = twice(k);
#pragma omp taskwait
        /* clang-format off */
#pragma omp target data map(tofrom : own)
    {
#pragma omp target map(tofrom : mapped) is_device_ptr(on_device)
        {
            own++;
            mapped++;
            calls++;
#pragma omp parallel for
            for (int k = 0; k < n; k++)
                on_device[k] = a[k] + own;
        }
#pragma omp target update from(a[0:n])
    }
#pragma omp target defaultmap(tofrom : scalar)
    by_default++;
#pragma omp target teams distribute reduction(+ : sum)
    for (int row = 0; row < n / 64; row++) {
        int part = 0;
#pragma omp parallel for reduction(+ : part)
        for (int k = 0; k < 64; k++)
            part += on_device[row * 64 + k];
        sum += part;
    }
#pragma omp target teams loop reduction(+ : sum)
    for (i = 0; i < n; i++)
        sum += a[i] % 3;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; k++)
        sum += a[k] % 5;
#pragma omp target exit data map(delete : a [0:n])
    printf("%d %d %d %d %d %ld\n", own, mapped, by_default, calls, i, sum);
    omp_target_free(on_device, omp_get_default_device());
    free(a);
/* clang-format on */
}
