/* blackscholes in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void price_all(int n, const float *s, const float *k, const float *t, float *call,
                          float *put)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n)
        price(s[i], k[i], t[i], &call[i], &put[i]);
}

#ifdef VARIANT_TUNED
static void compute(void)
{
    float *s = dev_new<float>(N), *k = dev_new<float>(N), *t = dev_new<float>(N),
          *call = dev_new<float>(N), *put = dev_new<float>(N);
    in_chunks(N, [=](long at, long n, cudaStream_t stream) {
        send(s + at, S + at, n, stream);
        send(k + at, K + at, n, stream);
        send(t + at, T + at, n, stream);
        price_all<<<GRID(n), 0, stream>>>(n, s + at, k + at, t + at, call + at, put + at);
        send(Call + at, call + at, n, stream);
        send(Put + at, put + at, n, stream);
    });
}
#else
static void compute(void)
{
    float *s = dev_copy(S, N), *k = dev_copy(K, N), *t = dev_copy(T, N), *call = dev_new<float>(N),
          *put = dev_new<float>(N);
    TIMED(price_all<<<GRID(N)>>>(N, s, k, t, call, put));
    dev_fetch(Call, call, N);
    dev_fetch(Put, put, N);
    dev_free(s);
    dev_free(k);
    dev_free(t);
    dev_free(call);
    dev_free(put);
}
#endif
