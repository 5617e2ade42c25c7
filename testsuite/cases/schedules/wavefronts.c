/* Nests with no parallel loop run along wavefronts, and keep every bit.
 * flags: -O2 -fplugin-arg-offload-report -ffp-contract=off
 * report: len(regions) == 6 and cpu_iterations == 0
 */
#include "../ordinary/digest.h"

enum { N = 24 };
static unsigned grid[N][N + 3], square[N][N], best[N][N];

static void relax(int steps, int n)
{
#pragma offload
    for (int t = 0; t < steps; t++) /* note: along wavefronts */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j <= n; j++)
                grid[i][j] = grid[i - 1][j + 1] + 3 * grid[i][j - 1] + 5 * grid[i + 1][j - 1] +
                             (grid[i][j + 1] ^ grid[i - 1][j - 1]);
}

static void factor(int n, unsigned m[n][n])
{
#pragma offload
    for (int row = 0; row < n; row++) { /* note: along wavefronts */
        for (int column = 0; column < row; column++) {
            for (int k = 0; k < column; k++)
                m[row][column] -= m[row][k] * m[k][column];
            m[row][column] ^= m[column][column];
        }
        for (int column = row; column < n; column++) {
            unsigned rest = m[row][column];
            for (int k = 0; k < row; k++)
                rest -= m[row][k] * m[k][column];
            m[row][column] = rest;
        }
    }
}

static void factor_symmetric(int n, unsigned *m)
{
#pragma offload
    for (int i = 0; i < n; i++) { /* note: along wavefronts */
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                m[i * n + j] -= m[i * n + k] * m[j * n + k];
            m[i * n + j] *= m[j * n + j] | 1;
        }
        for (int k = 0; k < i; k++)
            m[i * n + i] -= m[i * n + k] * m[i * n + k];
        m[i * n + i] = m[i * n + i] >> 1 ^ i;
    }
}

static void fold(int n)
{
#pragma offload
    for (int i = n - 1; i >= 0; i--) /* note: along wavefronts */
        for (int j = i + 1; j < n; j++) {
            best[i][j] = best[i + 1][j - 1] + (square[i][j] & 1);
            for (int k = i; k < j; k++)
                if (best[i][j] < best[i][k] + best[k + 1][j])
                    best[i][j] = best[i][k] + best[k + 1][j];
        }
}

static void fold_by_choices(int n)
{
#pragma offload
    for (int i = n - 1; i >= 0; i--) /* note: along wavefronts */
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j; k++) { /* note: divide this loop */
                unsigned cost = best[i][k] * 3 + best[k + 1][j] + square[k][j] % 5;
                best[i][j] = best[i][j] <= cost ? best[i][j] : cost;
            }
}

static void align(unsigned **rows, int n)
{
#pragma offload
    for (int i = 1; i < n; i++) /* note: along wavefronts */
        for (int j = n - 2; j >= 0; j--)
            rows[i][j] = rows[i - 1][j] * 7 + (rows[i][j + 1] >> 1) + j;
}

int main(int argc, char **argv)
{
    (void)argv;
    unsigned *rows[N];
    for (int i = 0; i < N; i++) {
        rows[i] = square[i * 7 % N];
        for (int j = 0; j < N; j++)
            grid[i][j] = square[i][j] = scatter(i * N + j);
    }
    int n = N - 1 + argc;
    relax(2 + argc, n);
    factor(n, square);
    factor_symmetric(n, square[0]);
    fold(n);
    SHOW(best);
    fold_by_choices(n);
    align(rows, n);
    SHOW(grid), SHOW(square), SHOW(best);
}
