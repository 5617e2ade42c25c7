/* The product of register_blocked_matmul.c, without the blocking. */
#include "matmul.h"

__attribute__((noinline)) void product(float *y, const float *x, const float *w, int M, int K,
                                       int N)
{
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma offload
#endif
    for (int row = 0; row < M; row++)
        for (int col = 0; col < N; col++) {
            float sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#endif
            for (int k = 0; k < K; k++)
                sum += x[row * K + k] * w[col * K + k];
            y[row * N + col] = sum;
        }
}
