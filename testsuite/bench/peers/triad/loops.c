/* triad with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

static void compute(void)
{
    double *a = A, *b = B, *c = C;
    OMP(target data map(to: b[0:N], c[0:N]) map(from: a[0:N]))
    ACC(data copyin(b[0:N], c[0:N]) copyout(a[0:N]))
    {
        OMP(target teams distribute parallel for simd)
        ACC(parallel loop gang worker vector GANGS_FOR(N) present(a[0:N], b[0:N], c[0:N]))
        HOST(parallel for)
        OFFLOAD
        for (long i = 0; i < N; i++)
            a[i] = b[i] + 3.0 * c[i];
    }
}
