/* Three dense kernels: 2mm (D = alpha A B C + beta D), atax (y = A' A x) and
 * a 1D Jacobi smoother.
 * Exercises: the block form only, VLA parameters, indices declared at the top,
 * an outer loop that is not parallel (atax), a time loop inside the block.
 *
 * Hand-placed copies would move 2171648 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 2171648
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned seed = 3;

static void *random_array(size_t count)
{
    double *a = malloc(count * sizeof *a);
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525u + 1013904223u;
        a[i] = (seed >> 8) / 16777216.0;
    }
    return a;
}

static void summarise(const char *name, const double *a, size_t count)
{
    double sum = 0.0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * (1 + i % 13);
    printf("%s checksum %.9e middle %.9e\n", name, sum, a[count / 2]);
}

static void kernel_2mm(int ni, int nj, int nk, int nl, double alpha, double beta,
                       double tmp[ni][nj], double A[ni][nk], double B[nk][nj], double C[nj][nl],
                       double D[ni][nl])
{
    int i, j, k;
#pragma offload
    {
        for (i = 0; i < ni; i++)
            for (j = 0; j < nj; j++) {
                tmp[i][j] = 0.0;
                for (k = 0; k < nk; ++k)
                    tmp[i][j] += alpha * A[i][k] * B[k][j];
            }
        for (i = 0; i < ni; i++)
            for (j = 0; j < nl; j++) {
                D[i][j] *= beta;
                for (k = 0; k < nj; ++k)
                    D[i][j] += tmp[i][k] * C[k][j];
            }
    }
}

static void kernel_atax(int m, int n, double A[m][n], double x[n], double y[n], double tmp[m])
{
    int i, j;
#pragma offload
    {
        for (i = 0; i < n; i++)
            y[i] = 0.0;
        for (i = 0; i < m; i++) {
            tmp[i] = 0.0;
            for (j = 0; j < n; j++)
                tmp[i] = tmp[i] + A[i][j] * x[j];
            for (j = 0; j < n; j++)
                y[j] = y[j] + A[i][j] * tmp[i];
        }
    }
}

static void kernel_jacobi_1d(int tsteps, int n, double A[n], double B[n])
{
    int t, i;
#pragma offload
    {
        for (t = 0; t < tsteps; t++) {
            for (i = 1; i < n - 1; i++)
                B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
            for (i = 1; i < n - 1; i++)
                A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
        }
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1024;
    int tsteps = argc > 2 ? atoi(argv[2]) : 8;
    if (n < 64 || tsteps < 1) {
        fprintf(stderr, "usage: %s [n >= 64] [steps >= 1]\n", argv[0]);
        return 2;
    }

    int ni = n, nj = n / 32, nk = nj + 1, nl = nj + 2;
    double(*tmp)[nj] = malloc(sizeof(double[ni][nj]));
    double(*A)[nk] = random_array((size_t)ni * nk);
    double(*B)[nj] = random_array((size_t)nk * nj);
    double(*C)[nl] = random_array((size_t)nj * nl);
    double(*D)[nl] = random_array((size_t)ni * nl);
    kernel_2mm(ni, nj, nk, nl, 1.5, 1.2, tmp, A, B, C, D);
    summarise("2mm", (double *)D, (size_t)ni * nl);
    free(tmp);
    free(A);
    free(B);
    free(C);
    free(D);

    int m = n / 16;
    double(*M)[n] = random_array((size_t)m * n);
    double *x = random_array(n), *y = malloc(n * sizeof *y), *Mx = malloc(m * sizeof *Mx);
    kernel_atax(m, n, M, x, y, Mx);
    summarise("atax", y, n);
    free(M);
    free(x);
    free(y);
    free(Mx);

    int len = 32 * n;
    double *u = random_array(len), *v = random_array(len);
    kernel_jacobi_1d(tsteps, len, u, v);
    summarise("jacobi-1d", u, len);
    free(u);
    free(v);
    return 0;
}
