/* Threads would have to check the rows of both constructs, which OpenMP's do not.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=2 OMP_NUM_THREADS=2
 * placed: device == "cpu"
 * placed: runs == 3 and regions[0]["reasons"] == {"it is faster as written": 3}
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 16 };

static int ***make_cube(void)
{
    int ***cube = malloc(N * sizeof *cube);
    for (int i = 0; i < N; i++) {
        cube[i] = malloc(N * sizeof **cube);
        for (int j = 0; j < N; j++)
            cube[i][j] = calloc(N, sizeof ***cube);
    }
    return cube;
}

int main(void)
{
    int ***a = make_cube(), ***b = make_cube();
    for (int step = 0; step < 3; step++) {
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                for (int k = 0; k < N; k++)
                    a[i][j][k] = b[i][j][k] + i * j + k;
#pragma omp parallel
        {
#pragma omp for
            for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                    for (int k = 0; k < N; k++)
                        b[i][j][k] = a[k][j][i] + 1;
#pragma omp for
            for (int i = 0; i < N; i++)
                a[i][i][i] = b[i][0][i];
        }
    }
    printf("%d %d\n", a[3][3][3], b[N - 1][2][5]);
    return 0;
}
