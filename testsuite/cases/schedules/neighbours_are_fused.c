/* Conjugate gradients' three updates are one kernel, which takes a future and leaves one.  Two
 * nests that share a grid are one too.
 * flags: -O2 -fplugin-arg-offload-report
 * flags: -O3 -g -fchecking -fplugin-arg-offload-report
 * report: cpu_iterations == 0 and all(row['runs'] == 5 for row in regions) and len(regions) == 7
 * report: [row['launches'] for row in regions] == [5, 5, 0, 0, 5, 5, 0]
 * report: waits <= 5 + 3
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, SIDE = 48, STEPS = 5 };

static void iterate(int n, double *x, double *r, double *p, const double *q)
{
    for (int step = 0; step < STEPS; step++) {
        double pq = 0, rr = 0;
#pragma offload
        for (int i = 0; i < n; i++) /* note: stays on the device */
            pq += q[i] * q[i];
        double alpha = 2 * n / pq;
#pragma offload
        for (int i = 0; i < n; i++)
            x[i] += alpha * p[i];
#pragma offload
        for (int j = 0; j < n; j++) /* note: fused with the loop on line 23 */
            r[j] -= alpha * q[j];
#pragma offload
        for (int i = 0; i < n; i++) /* note: fused with the loop on line 23 */
            rr += r[i] * r[i];
#pragma offload
        for (int i = 0; i < n; i++)
            p[i] = rr / 1024;
    }
}

static long relax(int rows, int columns, int (*grid)[SIDE], int (*flux)[SIDE], int scale)
{
    long total = 0;
    int i, j;
#pragma offload
    for (i = 0; i < rows; i++)
        for (j = 0; j < columns; j++)
            flux[i][j] = grid[i][j] % 7 + i;
    int twice = 2 * scale;
#pragma offload
    for (i = 0; i < rows; i++) /* note: fused with the loop on line 42 */
        for (j = 0; j < columns; j++) {
            if (flux[i][j] > 9)
                grid[i][j] += twice * flux[i][j];
            total += grid[i][j];
        }
    return total + i;
}

int main(void)
{
    static double x[N], r[N], p[N], q[N];
    static int grid[SIDE][SIDE], flux[SIDE][SIDE];
    for (int i = 0; i < N; i++) {
        r[i] = p[i] = i % 9;
        q[i] = i % 2 ? 2 : 0;
        grid[i % SIDE][i / SIDE % SIDE] = i;
    }
    iterate(N, x, r, p, q);
    long total = 0;
    for (int step = 0; step < STEPS; step++)
        total += relax(SIDE, SIDE - 3, grid, flux, step);
    printf("%.3f %.3f %.3f %ld\n", x[N - 1], r[N - 1], p[1], total);
    return 0;
}
