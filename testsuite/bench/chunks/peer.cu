// The streaming loop of loops.c in plain CUDA, and the bare copies of its data from pinned memory.
// It prints milliseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

constexpr long ELEMENTS = 128L << 20;
constexpr size_t BYTES = ELEMENTS * sizeof(float);

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void stream(float *a, const float *b, const float *c)
{
    long i = blockIdx.x * 256L + threadIdx.x;
    a[i] = b[i] + 3 * c[i];
}

template <class Work> static double median_time(Work work)
{
    double samples[3];
    for (double &sample : samples) {
        auto start = std::chrono::steady_clock::now();
        work();
        check(cudaDeviceSynchronize());
        sample = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
                     .count();
    }
    std::sort(samples, samples + 3);
    return samples[1];
}

int main()
{
    float *host = static_cast<float *>(malloc(3 * BYTES)), *device;
    cudaStream_t up, down;
    check(host ? cudaMalloc(&device, 3 * BYTES) : cudaErrorMemoryAllocation);
    check(cudaStreamCreate(&up));
    check(cudaStreamCreate(&down));
    for (long i = 0; i < 3 * ELEMENTS; i++)
        host[i] = float(i & 1023);

    double plain = median_time([&] {
        check(cudaMemcpy(device + ELEMENTS, host + ELEMENTS, 2 * BYTES, cudaMemcpyHostToDevice));
        stream<<<ELEMENTS / 256, 256>>>(device, device + ELEMENTS, device + 2 * ELEMENTS);
        check(cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost));
    });
    check(cudaHostRegister(host, 3 * BYTES, 0));
    auto copy = [&](cudaStream_t out, cudaStream_t back) {
        check(cudaMemcpyAsync(device + ELEMENTS, host + ELEMENTS, 2 * BYTES, cudaMemcpyHostToDevice,
                              out));
        check(cudaMemcpyAsync(host, device, BYTES, cudaMemcpyDeviceToHost, back));
    };
    double in_turn = median_time([&] { copy(up, up); });
    double at_once = median_time([&] { copy(up, down); });
    printf("peer plain=%.2f pinned=%.2f duplex=%.2f\n", plain, in_turn, at_once);
}
