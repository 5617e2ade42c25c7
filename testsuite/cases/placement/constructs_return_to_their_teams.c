/* With no GPU in use, a construct runs alone once, to be estimated, and then on its team.  One with
 * no team at all leaves no record open.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=2 OMP_NUM_THREADS=2
 * placed: device == "cpu" and [region["runs"] for region in regions] == [1, 1, 1, 1]
 */
#include <stdio.h>

enum { N = 4096, STEPS = 20 };

static int a[N], b[N];

int main(void)
{
    for (int step = 0; step < STEPS; step++) {
#pragma omp target teams num_teams(1)
        {
#pragma omp distribute
            for (int i = 0; i < N; i++)
                a[i] += i;
#pragma omp distribute
            for (int i = 0; i < N; i++)
                b[i] += step;
        }
#pragma omp parallel
        {
#pragma omp for
            for (int i = 0; i < N; i++)
                a[i] += b[N - 1 - i];
#pragma omp for
            for (int i = 0; i < N; i++)
                b[i] ^= a[N - 1 - i];
        }
    }
    printf("%d %d\n", a[7], b[N - 1]);
}
