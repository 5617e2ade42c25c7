/* Host loops between regions: a row, a column, a boundary picked out by a condition, a search that
 * ends early, and block operations.  The grids cross once, and one comes back.
 * flags: -O2
 * flags: -O0
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and bytes_to_device <= 8 * 200 * (200 + 4 * 6)
 * report: bytes_to_host <= 8 * 200 * (200 + 4 * 4) and copies_to_host <= 4 * 10
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 200 };

static double u[N][N];

static void relax(double (*to)[N], double (*from)[N])
{
#pragma offload
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            to[i][j] += (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 8;
}

static void set_boundary(double value)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (i == 0 || j == 0 || i == N - 1 || j == N - 1)
                u[i][j] = value;
}

static int first_below(const double *cells, int n, double limit)
{
    for (int k = 0; k < n; k++)
        if (cells[k] < limit)
            return k;
    return -1;
}

int main(void)
{
    double(*v)[N] = malloc(sizeof u), sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            u[i][j] = (i * j) % 11;
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            v[i][j] = u[i][j] *= 2;
    for (int step = 0; step < 4; step++) {
        set_boundary(step);
        memset(v, 0, sizeof u);
        relax(v, u);
        memcpy(u, v, sizeof u);
        for (int i = 0; i < N; i++)
            sum += u[i][N / 2];
        for (int j = 0; j < N; j++)
            u[7][j] -= j;
        printf("%.6f %d\n", sum, first_below(&u[1][1], N * (N - 2), 1e-3));
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            sum += u[i][j] * i;
    printf("%.6f\n", sum);
    free(v);
    return 0;
}
