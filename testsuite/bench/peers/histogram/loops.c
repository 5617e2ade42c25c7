/* histogram with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

#if   defined VARIANT_OMP || defined VARIANT_ACC
#define INNER OMP(parallel for simd) ACC(loop worker vector)
#define ATOMIC OMP(atomic update) ACC(atomic update)
static void compute(void)
{
    int *x = X;
    unsigned *h = H;
    OMP(target data map(to: x[0:N]) map(tofrom: h[0:BINS]))
    ACC(data copyin(x[0:N]) copy(h[0:BINS]))
    {
        OMP(target teams distribute)
        ACC(parallel loop gang GANGS(PARTS) present(x[0:N], h[0:BINS]))
        for (int part = 0; part < PARTS; part++) {
            unsigned mine[BINS];
            INNER
            for (int k = 0; k < BINS; k++)
                mine[k] = 0;
            INNER
            for (int i = 0; i < N / PARTS; i++) {
                int k = x[part * (N / PARTS) + i] & (BINS - 1);
                ATOMIC
                mine[k]++;
            }
            INNER
            for (int k = 0; k < BINS; k++) {
                ATOMIC
                h[k] += mine[k];
            }
        }
    }
}
#else
static void compute(void)
{
    int *x = X;
    unsigned *h = H;
    HOST(parallel for reduction(+: h[0:BINS]))
    OFFLOAD
    for (int i = 0; i < N; i++)
        h[x[i] & (BINS - 1)]++;
}
#endif
