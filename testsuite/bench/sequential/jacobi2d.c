/* A five-point Jacobi smoother. */
#include "kernel.h"

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 2000);
    double(*a)[n] = numbers((size_t)n * n, 1);
    double(*b)[n] = numbers((size_t)n * n, 2);

    for (int t = 0; t < n / 3; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
    }
    print_checksum(a, (size_t)n * n);
    return 0;
}
