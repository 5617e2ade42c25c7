// The rate of the bus from the GPU to pinned memory.
#include <chrono>
#include <stdio.h>

int main()
{
    const size_t bytes = 256 << 20;
    void *host, *device;
    double best = 0;
    if (cudaMallocHost(&host, bytes) != cudaSuccess || cudaMalloc(&device, bytes) != cudaSuccess)
        return 1;
    for (int round = 0; round < 5; round++) {
        auto start = std::chrono::steady_clock::now();
        if (cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost) != cudaSuccess)
            return 1;
        std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
        best = fmax(best, 1e-9 * bytes / seconds.count());
    }
    printf("bus, to pinned memory: %.2f GB/s\n", best);
}
