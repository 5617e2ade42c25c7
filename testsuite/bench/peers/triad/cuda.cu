/* triad in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void triad(long n, double *a, const double *b, const double *c)
{
    long i = blockIdx.x * 256L + threadIdx.x;
    if (i < n)
        a[i] = b[i] + 3.0 * c[i];
}

#ifdef VARIANT_TUNED
static void compute(void)
{
    double *a = dev_new<double>(N), *b = dev_new<double>(N), *c = dev_new<double>(N);
    in_chunks(N, [=](long at, long n, cudaStream_t stream) {
        send(b + at, B + at, n, stream);
        send(c + at, C + at, n, stream);
        triad<<<GRID(n), 0, stream>>>(n, a + at, b + at, c + at);
        send(A + at, a + at, n, stream);
    });
}
#else
static void compute(void)
{
    double *a = dev_new<double>(N), *b = dev_copy(B, N), *c = dev_copy(C, N);
    TIMED(triad<<<GRID(N)>>>(N, a, b, c));
    dev_fetch(A, a, N);
    dev_free(a);
    dev_free(b);
    dev_free(c);
}
#endif
