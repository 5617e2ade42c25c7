/* blackscholes with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

static void compute(void)
{
    float *s = S, *k = K, *t = T, *call = Call, *put = Put;
    OMP(target data map(to: s[0:N], k[0:N], t[0:N]) map(from: call[0:N], put[0:N]))
    ACC(data copyin(s[0:N], k[0:N], t[0:N]) copyout(call[0:N], put[0:N]))
    {
        OMP(target teams distribute parallel for simd)
        ACC(parallel loop gang worker vector GANGS_FOR(N) present(s[0:N], k[0:N], t[0:N], call[0:N], put[0:N]))
        HOST(parallel for)
        OFFLOAD
        for (int i = 0; i < N; i++)
            price(s[i], k[i], t[i], &call[i], &put[i]);
    }
}
