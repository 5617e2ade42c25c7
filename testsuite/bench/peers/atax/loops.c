/* atax with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

#if   defined VARIANT_OMP || defined VARIANT_ACC
static void compute(void)
{
    double *a = A, *x = X, *y = Y, *tmp = Tmp;
    OMP(target data map(to: a[0:NN], x[0:N]) map(from: y[0:N]) map(alloc: tmp[0:N]))
    ACC(data copyin(a[0:NN], x[0:N]) copyout(y[0:N]) create(tmp[0:N]))
    {
        OMP(target teams distribute)
        ACC(parallel loop gang worker GANGS((N + 7) / 8) present(a[0:NN], x[0:N], tmp[0:N]))
        for (int i = 0; i < N; i++) {
            double s = 0;
            OMP(parallel for simd reduction(+: s))
            ACC(loop vector reduction(+: s))
            for (int j = 0; j < N; j++)
                s += a[(long)i * N + j] * x[j];
            tmp[i] = s;
        }
        OMP(target teams distribute parallel for simd TEAMS_FOR(N))
        ACC(parallel loop gang worker vector GANGS_FOR(N) present(a[0:NN], y[0:N], tmp[0:N]))
        for (int j = 0; j < N; j++) {
            double s = 0;
            for (int i = 0; i < N; i++)
                s += a[(long)i * N + j] * tmp[i];
            y[j] = s;
        }
    }
}
#else
static void compute(void)
{
    double *a = A, *x = X, *y = Y, *tmp = Tmp;
    OFFLOAD /* the block form: the i loop's iterations are not independent */
    {
        for (int j = 0; j < N; j++)
            y[j] = 0;
        HOST(parallel for reduction(+: y[0:N]))
        for (int i = 0; i < N; i++) {
            double s = 0;
            for (int j = 0; j < N; j++)
                s += a[(long)i * N + j] * x[j];
            tmp[i] = s;
            for (int j = 0; j < N; j++)
                y[j] += a[(long)i * N + j] * s;
        }
    }
}
#endif
