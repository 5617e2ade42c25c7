/* gemm in CUDA, as most people would write it, and tuned. */
#include "data.h"

#define TILE 32 /* divides N */
__global__ void gemm(const double *__restrict__ a, const double *__restrict__ b,
                     double *__restrict__ c)
{
    __shared__ double ta[TILE][TILE], tb[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.y * TILE + y, j = blockIdx.x * TILE + x;
    double s = 0;
    for (int k0 = 0; k0 < N; k0 += TILE) {
        ta[y][x] = a[i * N + k0 + x];
        tb[y][x] = b[(k0 + y) * N + j];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            s += ta[y][k] * tb[k][x];
        __syncthreads();
    }
    c[i * N + j] = s;
}

#ifdef VARIANT_TUNED
static void compute(void)
{
    double *a = dev_new<double>(NN), *b = dev_copy(B, NN), *c = dev_new<double>(NN);
    in_chunks(N, [=](long at, long n, cudaStream_t stream) {
        const double one = 1, zero = 0;
        send(a + at * N, A + at * N, n * N, stream);
        cublasDgemm(blas_on(stream), CUBLAS_OP_N, CUBLAS_OP_N, N, n, N, &one, b, N, a + at * N, N,
                    &zero, c + at * N, N);
        send(C + at * N, c + at * N, n * N, stream);
    });
}
#else
static void compute(void)
{
    double *a = dev_copy(A, NN), *b = dev_copy(B, NN), *c = dev_new<double>(NN);
    TIMED(gemm<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(a, b, c));
    dev_fetch(C, c, NN);
    dev_free(a);
    dev_free(b);
    dev_free(c);
}
#endif
