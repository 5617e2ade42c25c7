/* cg with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

#define LOOP(...) OMP(target teams distribute parallel for simd __VA_ARGS__) HOST(parallel for __VA_ARGS__) OFFLOAD
#define ACC_LOOP(...) ACC(parallel loop gang worker vector __VA_ARGS__)
static void compute(void)
{
    int *row = Row, *col = Col;
    double *val = Val, *b = Rhs, *x = X, *r = R, *p = P, *q = Q;
    OMP(target data map(to: row[0:N + 1], col[0:NNZ], val[0:NNZ], b[0:N]) map(from: x[0:N]) map(alloc: r[0:N], p[0:N], q[0:N]))
    ACC(data copyin(row[0:N + 1], col[0:NNZ], val[0:NNZ], b[0:N]) copyout(x[0:N]) create(r[0:N], p[0:N], q[0:N]))
    {
        double rr = 0;
        LOOP(reduction(+: rr)) ACC_LOOP(GANGS(264) reduction(+: rr) present(b[0:N], x[0:N], r[0:N], p[0:N]))
        for (int i = 0; i < N; i++) {
            x[i] = 0;
            r[i] = p[i] = b[i];
            rr += b[i] * b[i];
        }
        for (int it = 0; it < ITERS; it++) {
            double pq = 0, next = 0;
            LOOP() ACC_LOOP(GANGS_FOR(N) present(row[0:N + 1], col[0:NNZ], val[0:NNZ], p[0:N], q[0:N]))
            for (int i = 0; i < N; i++) {
                double s = 0;
                for (int k = row[i]; k < row[i + 1]; k++)
                    s += val[k] * p[col[k]];
                q[i] = s;
            }
            LOOP(reduction(+: pq)) ACC_LOOP(GANGS(264) reduction(+: pq) present(p[0:N], q[0:N]))
            for (int i = 0; i < N; i++)
                pq += p[i] * q[i];
            double alpha = rr / pq;
            LOOP(reduction(+: next)) ACC_LOOP(GANGS(264) reduction(+: next) present(x[0:N], r[0:N], p[0:N], q[0:N]))
            for (int i = 0; i < N; i++) {
                x[i] += alpha * p[i];
                r[i] -= alpha * q[i];
                next += r[i] * r[i];
            }
            double beta = next / rr;
            LOOP() ACC_LOOP(GANGS_FOR(N) present(r[0:N], p[0:N]))
            for (int i = 0; i < N; i++)
                p[i] = r[i] + beta * p[i];
            rr = next;
        }
    }
}
