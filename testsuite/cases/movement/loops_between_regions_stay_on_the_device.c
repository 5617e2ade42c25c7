/* Boundary conditions, a recurrence and integer bookkeeping lie between regions.  None is marked,
 * and none brings anything home.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=cpu
 * flags: -O2 -fplugin-arg-offload-report
 * flags: -O3 -g -fchecking -fplugin-arg-offload-report
 * report: cpu_iterations == 0 and copies_to_host <= 4 and waits <= 4
 * report: sorted(row['runs'] for row in regions) == [3] * 6
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 96, STEPS = 3, LAYERS = 6 };

static double u[N][N], v[N][N];
static int ages[N * N];

static void extrapolate(int n, double (*grid)[N], double inflow)
{
    for (int i = 0; i < n; i++) { /* note: may run there in parallel */
        grid[i][0] = 2 * grid[i][1] - grid[i][2];
        grid[i][n - 1] = grid[i][n - 2] > 0 ? sqrt(grid[i][n - 2]) : inflow;
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = N + 1 - argc;
    for (int k = 0; k < N * N; k++) {
        u[k / N][k % N] = v[k / N][k % N] = k % 17 - 5;
        ages[k] = k % 5;
    }
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                v[i][j] = u[i][j] + u[j][i];
                ages[i * N + j] += u[i][j] > 0;
            }
        extrapolate(n, v, step + 0.5);
        double carried = 1;
        for (int i = 1; i < LAYERS; i++) { /* note: may run there on one thread */
            carried = 0.1 * carried + v[i - 1][3];
            v[i][3] = carried / 3;
        }
        for (int k = 0; k < LAYERS; k++) /* note: may run there on one thread */
            if (ages[k] % 2)
                ages[k + 1] += 3 * ages[k];
        for (int j = 0; j < n; j++) /* note: may run there in parallel */
            v[0][j] = 1.5;
#pragma offload
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                u[i][j] = v[i][j] / 4 + ages[i * N + j];
    }
    double sum = 0;
    for (int k = 0; k < N * N; k++)
        sum += u[k / N][k % N] * (k % 7);
    printf("%a\n", sum);
    return 0;
}
