/* cg in CUDA, as most people would write it, and tuned. */
#include "data.h"

#define I (blockIdx.x * 256 + threadIdx.x)
__global__ void start(const double *b, double *x, double *r, double *p)
{
    if (I < N) {
        x[I] = 0;
        r[I] = p[I] = b[I];
    }
}

__global__ void spmv(const int *__restrict__ row, const int *__restrict__ col,
                     const double *__restrict__ val, const double *__restrict__ p,
                     double *__restrict__ q)
{
    if (I >= N)
        return;
    double s = 0;
    for (int k = row[I]; k < row[I + 1]; k++)
        s += val[k] * p[col[k]];
    q[I] = s;
}

__global__ void dot_kernel(const double *a, const double *b, double *out)
{
    double s = block_sum(I < N ? a[I] * b[I] : 0);
    if (threadIdx.x == 0)
        atomicAdd(out, s);
}

__global__ void advance(double alpha, const double *p, const double *q, double *x, double *r,
                        double *out)
{
    double v = 0;
    if (I < N) {
        x[I] += alpha * p[I];
        v = r[I] -= alpha * q[I];
    }
    double s = block_sum(v * v);
    if (threadIdx.x == 0)
        atomicAdd(out, s);
}

__global__ void turn(double beta, const double *r, double *p)
{
    if (I < N)
        p[I] = r[I] + beta * p[I];
}

static void compute(void)
{
    int *row = dev_copy(Row, N + 1), *col = dev_copy(Col, NNZ);
    double *val = dev_copy(Val, NNZ), *b = dev_copy(Rhs, N), *x = dev_new<double>(N),
           *r = dev_new<double>(N), *p = dev_new<double>(N), *q = dev_new<double>(N),
           *acc = dev_new<double>(1), rr, pq, next;
    TIMED(start<<<GRID(N)>>>(b, x, r, p));
    cudaMemset(acc, 0, 8);
    TIMED(dot_kernel<<<GRID(N)>>>(r, r, acc));
    dev_fetch(&rr, acc, 1);
    for (int it = 0; it < ITERS; it++) {
        TIMED(spmv<<<GRID(N)>>>(row, col, val, p, q));
        cudaMemset(acc, 0, 8);
        TIMED(dot_kernel<<<GRID(N)>>>(p, q, acc));
        dev_fetch(&pq, acc, 1);
        cudaMemset(acc, 0, 8);
        TIMED(advance<<<GRID(N)>>>(rr / pq, p, q, x, r, acc));
        dev_fetch(&next, acc, 1);
        TIMED(turn<<<GRID(N)>>>(next / rr, r, p));
        rr = next;
    }
    dev_fetch(X, x, N);
    dev_free(row);
    dev_free(col);
    dev_free(val);
    dev_free(b);
    dev_free(x);
    dev_free(r);
    dev_free(p);
    dev_free(q);
    dev_free(acc);
}
