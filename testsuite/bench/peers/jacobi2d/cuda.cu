/* jacobi2d in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void sweep(const double *__restrict__ a, double *__restrict__ b)
{
    int j = blockIdx.x * 32 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y;
    if (i > 0 && i < N - 1 && j > 0 && j < N - 1)
        b[i * N + j] = STENCIL(a, i * N + j);
}

static void compute(void)
{
    double *a = dev_copy(A, NN), *b = dev_copy(B, NN);
    for (int t = 0; t < STEPS; t++) {
        TIMED(sweep<<<dim3((N + 31) / 32, (N + 7) / 8), dim3(32, 8)>>>(a, b));
        double *swap = a;
        a = b;
        b = swap;
    }
    dev_fetch(A, a, NN);
    dev_free(a);
    dev_free(b);
}
