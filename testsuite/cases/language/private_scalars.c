/* Scalars and arrays declared before the loop, which each iteration sets before it reads them. */
#include <stdio.h>

enum { N = 500, M = 20 };

static int a[N][M], out[N], global_last;

__attribute__((noinline)) static void scalars(int m)
{
    int i, j, t = 0, previous = 0, best, at, kind;
#pragma offload
    for (i = 0; i < N; i++) {
        int odd = a[i][0] % 2;
        if (odd)
            t = a[i][1] * 3;
        for (j = 0; j < m; j++) {
            if (j > 0)
                out[i] += a[i][j] * previous;
            previous = global_last = a[i][j] + 1;
        }
        out[i] += global_last;
        if (odd)
            out[i] -= t;
    }
    printf("%d %d %d\n", t, previous, global_last);
#pragma offload
    for (i = 0; i < N; i++) {
        best = 1000;
        for (j = 0; j < m; j++)
            if (a[i][j] < best) {
                best = a[i][j];
                at = j;
            }
        if (i % 3 == 0)
            kind = 7;
        else if (i % 3 == 1)
            kind = best;
        else if (i % 3 == 2)
            kind = i;
        out[i] += at * kind;
    }
}

static int median(const int *row, int m)
{
    int sorted[m];
    for (int j = 0, k; j < m; j++) {
        for (k = j; k > 0 && sorted[k - 1] > row[j]; k--)
            sorted[k] = sorted[k - 1];
        sorted[k] = row[j];
    }
    return sorted[m / 2];
}

__attribute__((noinline)) static void variable_arrays(int m)
{
    int outside[m];
#pragma offload
    for (int i = 0; i < N; i++) {
        int inside[2][i % m + 1];
        for (int j = 0; j < m; j++)
            outside[j] = a[i][j] * j;
        for (int j = 0; j <= i % m; j++)
            inside[0][j] = inside[1][j] = outside[m - 1 - j];
        out[i] += median(a[i], m) + inside[i % 2][i % m / 2] + sizeof inside;
    }
}

int main(void)
{
    unsigned digest = 0;
    for (int i = 0; i < N * M; i++)
        a[i / M][i % M] = i * 7919 % 997;
    scalars(M);
    variable_arrays(M - 1);
    for (int i = 0; i < N; i++)
        digest = digest * 31 + out[i];
    printf("%u\n", digest);
    return 0;
}
