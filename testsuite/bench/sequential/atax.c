/* Power iteration on A' A. */
#include "kernel.h"

static void atax(int n, double a[n][n], const double *x, double *y, double *tmp)
{
    for (int j = 0; j < n; j++)
        y[j] = 0;
    for (int i = 0; i < n; i++) {
        tmp[i] = 0;
        for (int j = 0; j < n; j++)
            tmp[i] += a[i][j] * x[j];
        for (int j = 0; j < n; j++)
            y[j] += a[i][j] * tmp[i];
    }
}

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 4000);
    double(*a)[n] = numbers((size_t)n * n, 1);
    double *x = numbers(n, 11);
    double *y = numbers(n, 12);
    double *tmp = numbers(n, 13);

    for (int step = 0; step < n / 16; step++) {
        atax(n, a, x, y, tmp);
        for (int i = 0; i < n; i++)
            x[i] = y[i] * 4 / n / n;
    }
    print_checksum(x, n);
    return 0;
}
