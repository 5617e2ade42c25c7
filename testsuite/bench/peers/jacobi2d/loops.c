/* jacobi2d with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

static void compute(void)
{
    double *a = A, *b = B;
    OMP(target data map(tofrom: a[0:NN]) map(to: b[0:NN]))
    ACC(data copy(a[0:NN]) copyin(b[0:NN]))
    for (int t = 0; t < STEPS; t++) {
#ifdef VARIANT_OMP /* flattened by hand: with collapse(2), GCC 12 uses one lane of each warp */
        OMP(target teams distribute parallel for simd)
        for (int c = N; c < NN - N; c++)
            if (c % N > 0 && c % N < N - 1)
                b[c] = STENCIL(a, c);
#else
        ACC(parallel loop gang GANGS(N - 2) present(a[0:NN], b[0:NN]))
        HOST(parallel for)
        OFFLOAD
        for (int i = 1; i < N - 1; i++)
            ACC(loop worker vector)
            for (int j = 1; j < N - 1; j++)
                b[i * N + j] = STENCIL(a, i * N + j);
#endif
        double *swap = a;
        a = b;
        b = swap;
    }
}
