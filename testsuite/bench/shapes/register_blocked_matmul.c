/* A matrix product, blocked eight rows at a time for a CPU's registers. */
#include "matmul.h"

#ifdef _OPENMP
/* GCC vectorises reductions into scalars, but not one into an array. */
void product(float *y, const float *x, const float *w, int M, int K, int N)
{
#pragma omp parallel for
    for (int row = 0; row < M; row += 8)
        for (int col = 0; col < N; col++) {
            const float *from = x + row * K, *by = w + col * K;
            float p0 = 0, p1 = 0, p2 = 0, p3 = 0, p4 = 0, p5 = 0, p6 = 0, p7 = 0;
#pragma omp simd reduction(+ : p0, p1, p2, p3, p4, p5, p6, p7)
            for (int k = 0; k < K; k++) {
                p0 += from[k] * by[k], p1 += from[K + k] * by[k];
                p2 += from[2 * K + k] * by[k], p3 += from[3 * K + k] * by[k];
                p4 += from[4 * K + k] * by[k], p5 += from[5 * K + k] * by[k];
                p6 += from[6 * K + k] * by[k], p7 += from[7 * K + k] * by[k];
            }
            float part[8] = {p0, p1, p2, p3, p4, p5, p6, p7};
            for (int r = 0; r < 8; r++)
                y[(row + r) * N + col] = part[r];
        }
}
#else
__attribute__((noinline)) void product(float *y, const float *x, const float *w, int M, int K,
                                       int N)
{
#pragma offload
    for (int row = 0; row < M; row += 8) {
        for (int col = 0; col < N; col++) {
            float part[8];
            for (int r = 0; r < 8; r++)
                part[r] = 0;
            for (int k = 0; k < K; k++)
                for (int r = 0; r < 8; r++)
                    part[r] += x[(row + r) * K + k] * w[col * K + k];
            for (int r = 0; r < 8; r++)
                y[(row + r) * N + col] = part[r];
        }
    }
}
#endif
