/* The heat equation in three dimensions. */
#include "kernel.h"

static void step(int n, double to[n][n][n], double u[n][n][n])
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                to[i][j][k] =
                    0.25 * u[i][j][k] + 0.125 * (u[i + 1][j][k] + u[i - 1][j][k] + u[i][j + 1][k] +
                                                 u[i][j - 1][k] + u[i][j][k + 1] + u[i][j][k - 1]);
}

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 160);
    double(*a)[n][n] = numbers((size_t)n * n * n, 1);
    double(*b)[n][n] = numbers((size_t)n * n * n, 1);

    for (int t = 0; t < 3 * n; t++) {
        step(n, b, a);
        step(n, a, b);
    }
    print_checksum(a, (size_t)n * n * n);
    return 0;
}
