/* histogram in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void count(int n, const int *x, unsigned *h)
{
    __shared__ unsigned mine[BINS];
    mine[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += PARTS * 256)
        atomicAdd(&mine[x[i] & (BINS - 1)], 1);
    __syncthreads();
    atomicAdd(&h[threadIdx.x], mine[threadIdx.x]);
}

#ifdef VARIANT_TUNED
static void compute(void)
{
    int *x = dev_new<int>(N);
    unsigned *h = dev_copy(H, BINS);
    in_chunks(N, [=](long at, long n, cudaStream_t stream) {
        send(x + at, X + at, n, stream);
        count<<<PARTS, 256, 0, stream>>>(n, x + at, h);
    });
    dev_fetch(H, h, BINS);
}
#else
static void compute(void)
{
    int *x = dev_copy(X, N);
    unsigned *h = dev_copy(H, BINS);
    TIMED(count<<<PARTS, 256>>>(N, x, h));
    dev_fetch(H, h, BINS);
    dev_free(x);
    dev_free(h);
}
#endif
