/* LU decomposition in place, without pivoting. */
#include "kernel.h"

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 3000);
    double(*a)[n] = numbers((size_t)n * n, 1);

    for (int i = 0; i < n; i++)
        a[i][i] += n;
    for (int k = 0; k < n; k++) {
        for (int i = k + 1; i < n; i++)
            a[i][k] /= a[k][k];
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
    }
    print_checksum(a, (size_t)n * n);
    return 0;
}
