/* Regions fill a table, of which host code reads a few cells; and they are the first to write two
 * grids, but for the edges.  Copies placed by hand would take those cells and one grid home, and
 * the edges to the device.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and bytes_to_device <= 1.3 * 2 * 4 * 160 * 8
 * report: bytes_to_host <= 1.3 * (160 * 160 + 3 * 20) * 8
 */
#include <stdio.h>
#include <stdlib.h>

enum { ENTRIES = 1 << 16, LOOKUPS = 20, N = 160, STEPS = 3 };

static double look_up(void)
{
    double *table = malloc(ENTRIES * sizeof *table), sum = 0;
    unsigned hash = 1;
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < ENTRIES; i++)
            table[i] = 0.5 * i + step;
        for (int k = 0; k < LOOKUPS; k++) {
            hash = hash * 1664525 + 1013904223;
            sum += table[hash >> 16];
        }
    }
    free(table);
    return sum;
}

static void sweep(double (*restrict to)[N], double (*from)[N])
{
#pragma offload
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            to[i][j] = from[i - 1][j] + from[i][j + 1];
}

static double relax(void)
{
    double(*a)[N] = malloc(N * sizeof *a), (*b)[N] = malloc(N * sizeof *b), sum = 0;
    for (int i = 0; i < N; i++) {
        a[0][i] = a[N - 1][i] = a[i][0] = a[i][N - 1] = 1;
        b[0][i] = b[N - 1][i] = b[i][0] = b[i][N - 1] = 2;
    }
#pragma offload
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            a[i][j] = i + j;
    for (int step = 0; step < STEPS; step++) {
        sweep(b, a);
        sweep(a, b);
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            sum += a[i][j];
    free(a);
    free(b);
    return sum;
}

int main(void)
{
    printf("%.1f\n", look_up());
    printf("%.1f\n", relax());
    return 0;
}
