/* atax in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void rows(const double *__restrict__ a, const double *__restrict__ x,
                     double *__restrict__ tmp)
{
    double s = 0;
    for (int j = threadIdx.x; j < N; j += 256)
        s += a[(long)blockIdx.x * N + j] * x[j];
    s = block_sum(s);
    if (threadIdx.x == 0)
        tmp[blockIdx.x] = s;
}

__global__ void columns(const double *__restrict__ a, const double *__restrict__ tmp,
                        double *__restrict__ y)
{
    int j = blockIdx.x * 256 + threadIdx.x;
    if (j >= N)
        return;
    double s = 0;
    for (int i = 0; i < N; i++)
        s += a[(long)i * N + j] * tmp[i];
    y[j] = s;
}

#ifdef VARIANT_TUNED
static void compute(void)
{
    double *a = dev_new<double>(NN), *x = dev_copy(X, N), *y = dev_new<double>(N),
           *tmp = dev_new<double>(N);
    const double one = 1, zero = 0;
    in_chunks(N, [=](long at, long n, cudaStream_t stream) {
        send(a + at * N, A + at * N, n * N, stream);
        rows<<<n, 256, 0, stream>>>(a + at * N, x, tmp + at);
    });
    cublasDgemv(blas_on(0), CUBLAS_OP_N, N, N, &one, a, N, tmp, 1, &zero, y, 1);
    dev_fetch(Y, y, N);
}
#else
static void compute(void)
{
    double *a = dev_copy(A, NN), *x = dev_copy(X, N), *y = dev_new<double>(N),
           *tmp = dev_new<double>(N);
    TIMED(rows<<<N, 256>>>(a, x, tmp));
    TIMED(columns<<<GRID(N)>>>(a, tmp, y));
    dev_fetch(Y, y, N);
    dev_free(a);
    dev_free(x);
    dev_free(y);
    dev_free(tmp);
}
#endif
