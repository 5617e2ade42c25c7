// The same with CUB.  Each time ends when the host has the count, or the stream is done.
#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>
#include <vector>

#include "workload.h"

struct IsOdd {
    __device__ bool operator()(int value) const { return value & 1; }
};

template <class Run> static void measure(const char *name, const int *out, Run run)
{
    using Clock = std::chrono::steady_clock;
    double least = 1e9;
    int count = 0;
    for (int k = 0; k < RUNS; k++) {
        auto start = Clock::now();
        count = run();
        least = std::min(least,
                         std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    std::vector<int> values(count);
    cudaMemcpy(values.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost);
    unsigned checksum = 0;
    for (int i = 0; i < count; i++)
        checksum += unsigned(values[i]) * unsigned(i);
    printf("%s %.4f %u\n", name, least, checksum);
}

int main()
{
    std::vector<int> values(N);
    for (int i = 0; i < N; i++)
        values[i] = ELEMENT(i);
    int *in, *out, *count;
    void *room;
    size_t bytes = 64 << 20;
    cudaMalloc(&in, N * sizeof(int));
    cudaMalloc(&out, N * sizeof(int));
    cudaMalloc(&room, bytes);
    cudaMallocHost(&count, sizeof(int));
    cudaMemcpy(in, values.data(), N * sizeof(int), cudaMemcpyHostToDevice);
    measure("scan", out, [&] {
        cub::DeviceScan::ExclusiveSum(room, bytes, in, out, int(N));
        cudaDeviceSynchronize();
        return int(N);
    });
    measure("compaction", out, [&] {
        cub::DeviceSelect::If(room, bytes, in, out, count, int(N), IsOdd());
        cudaDeviceSynchronize();
        return *count;
    });
    return cudaGetLastError() != cudaSuccess;
}
