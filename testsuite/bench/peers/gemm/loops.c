/* gemm with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

static void compute(void)
{
    double *a = A, *b = B, *c = C;
    OMP(target data map(to: a[0:NN], b[0:NN]) map(from: c[0:NN]))
    ACC(data copyin(a[0:NN], b[0:NN]) copyout(c[0:NN]))
    {
#ifdef VARIANT_OMP /* flattened by hand: with collapse(2), GCC 12 uses one lane of each warp */
        OMP(target teams distribute parallel for simd)
        for (int ij = 0; ij < NN; ij++) {
            int i = ij / N, j = ij % N;
            double s = 0;
            for (int k = 0; k < N; k++)
                s += a[i * N + k] * b[k * N + j];
            c[ij] = s;
        }
#else
        ACC(parallel loop gang GANGS(N) present(a[0:NN], b[0:NN], c[0:NN]))
        HOST(parallel for)
        OFFLOAD
        for (int i = 0; i < ROWS; i++)
            ACC(loop worker vector)
            for (int j = 0; j < N; j++) {
                double s = 0;
                for (int k = 0; k < N; k++)
                    s += a[i * N + k] * b[k * N + j];
                c[i * N + j] = s;
            }
#endif
    }
}
