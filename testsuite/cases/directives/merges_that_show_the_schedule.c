/* Each total depends on how a static schedule divides the iterations, so the team must run them.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * report: gpu_iterations == 0
 */
#include <stdio.h>

enum { N = 4000 };
static int a[N];

#define MERGE(step, term)                                                     \
    total = 0;                                                                \
    _Pragma("omp parallel num_threads(4)")                                    \
    {                                                                         \
        int part = 0;                                                         \
        _Pragma("omp for schedule(static)") for (int i = 0; i < N; i++) step; \
        _Pragma("omp critical") total += (term);                              \
    }                                                                         \
    printf("%d\n", total)

int main(void)
{
    int total;
    for (int i = 0; i < N; i++)
        a[i] = i % 9 + 1;
    MERGE(part = a[i] > part ? a[i] : part, part);
    MERGE(part = a[i] > part ? a[i] : part, 2 * part);
    MERGE(part = 1, part);
}
