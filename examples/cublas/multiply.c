/* cuBLAS multiplies two matrices that one region filled, and a second region sums up the product.
 * No matrix crosses the bus: see OFFLOAD_REPORT=1.
 *
 *     gcc -O2 multiply.c $(pkg-config --cflags --libs offload) \
 *         -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -Wl,-rpath,$CUDA_HOME/lib64 -lcublas
 *     OFFLOAD_DEVICE=gpu OFFLOAD_REPORT=1 ./a.out 2048
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <cublas_v2.h>
#include <offload.h>

static void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
        exit(1);
    }
}

/* c = a b, all by rows.  Returns false if the GPU cannot hold them. */
static bool multiply_on_gpu(cublasHandle_t blas, int n, double *a, double *b, double *c)
{
    const double one = 1, zero = 0;
    size_t bytes = sizeof(double) * n * n;
    double *lent_a = offload_lend(a, bytes, OFFLOAD_TO_READ);
    double *lent_b = offload_lend(b, bytes, OFFLOAD_TO_READ);
    double *lent_c = lent_a && lent_b ? offload_lend(c, bytes, OFFLOAD_TO_OVERWRITE) : NULL;
    if (lent_c) /* cuBLAS goes by columns, so the factors change places */
        check(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, lent_b, n, lent_a, n,
                          &zero, lent_c, n));
    offload_reclaim();
    return lent_c;
}

static void multiply(long n, const double *a, const double *b, double *c)
{
#pragma offload
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(int argc, char **argv)
{
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
    if (n < 1 || n > 40000) {
        fputs("usage: multiply [ORDER, from 1 to 40000]\n", stderr);
        return 2;
    }
    double *a = malloc(3 * sizeof *a * n * n);
    if (!a) {
        perror("multiply");
        return 1;
    }
    double *b = a + n * n, *c = b + n * n;

    /* First, since any call outside a loan brings all data home.  offload_stream also makes the
     * regions' GPU the one that cuBLAS will use. */
    cublasHandle_t blas = NULL;
    if (offload_stream()) {
        check(cublasCreate(&blas));
        check(cublasSetStream(blas, offload_stream()));
    }

#pragma offload
    for (long k = 0; k < n * n; k++) {
        a[k] = (double)(k % 7) - 3;
        b[k] = (double)(k % 5) - 2;
    }

    if (!blas || !multiply_on_gpu(blas, (int)n, a, b, c))
        multiply(n, a, b, c);

    double squares = 0;
#pragma offload
    for (long k = 0; k < n * n; k++)
        squares += c[k] * c[k];

    printf("the squares add up to %.0f\n", squares);
    free(a);
    if (blas)
        check(cublasDestroy(blas));
    return 0;
}
