/* Gaussian elimination with partial pivoting on an augmented random matrix.
 * Exercises: double ** rows from one malloc each, a host pivot search down one
 * column and a swap of row pointers between regions, a shrinking iteration space.
 *
 * Hand-placed copies would move 744072 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 744072
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long long state = 1;

static double uniform(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (state >> 11) / 9007199254740992.0;
}

static double **new_matrix(int rows, int cols)
{
    double **a = malloc(rows * sizeof *a);
    for (int i = 0; i < rows; i++)
        a[i] = malloc(cols * sizeof **a);
    return a;
}

static void free_matrix(double **a, int rows)
{
    for (int i = 0; i < rows; i++)
        free(a[i]);
    free(a);
}

/* Returns the number of row swaps, or -1 if the matrix is singular. */
static int eliminate(double **a, int n)
{
    int i, j, k, swaps = 0;
    double factor;

    for (k = 0; k < n - 1; k++) {
        int p = k;
        for (i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[p][k]))
                p = i;
        if (a[p][k] == 0.0)
            return -1;
        if (p != k) {
            double *row = a[p];
            a[p] = a[k];
            a[k] = row;
            swaps++;
        }
#pragma offload
        for (i = k + 1; i < n; i++) {
            factor = a[i][k] / a[k][k];
            a[i][k] = factor;
            for (j = k + 1; j <= n; j++)
                a[i][j] -= factor * a[k][j];
        }
    }
    return swaps;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 192;
    int systems = argc > 2 ? atoi(argv[2]) : 1;
    if (n < 2 || systems < 1) {
        fprintf(stderr, "usage: %s [n >= 2] [systems >= 1]\n", argv[0]);
        return 2;
    }
    double *x = malloc(n * sizeof *x);

    for (int s = 0; s < systems; s++) {
        double **a = new_matrix(n, n + 1);
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= n; j++)
                a[i][j] = uniform() - 0.5;

        int swaps = eliminate(a, n);
        if (swaps < 0) {
            fprintf(stderr, "singular matrix\n");
            return 1;
        }
        double logdet = 0.0, norm = 0.0;
        for (int i = n - 1; i >= 0; i--) {
            double t = a[i][n];
            for (int j = i + 1; j < n; j++)
                t -= a[i][j] * x[j];
            x[i] = t / a[i][i];
            norm += x[i] * x[i];
            logdet += log(fabs(a[i][i]));
        }
        printf("system %d swaps %d log|det| %.9e\n", s, swaps, logdet);
        printf("|x| %.9e first %.9e last %.9e\n", sqrt(norm), x[0], x[n - 1]);
        free_matrix(a, n);
    }
    free(x);
    return 0;
}
