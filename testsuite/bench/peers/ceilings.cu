// The device's copy bandwidth and cuBLAS's rates, as JSON with the keys of rates.c.
#include <cstdio>
#include <cublas_v2.h>

enum { REPEATS = 10, LENGTH = 64 << 20 };

template <class T> __global__ void fill(T *values)
{
    unsigned k = blockIdx.x * 256 + threadIdx.x;
    values[k] = T(k * 2654435761U >> 8) / (1 << 24) - T(0.4);
}

template <class Work> static double rate(double amount, Work work)
{
    cudaEvent_t before, after;
    float milliseconds;
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    work();
    cudaEventRecord(before);
    for (int run = 0; run < REPEATS; run++)
        work();
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&milliseconds, before, after);
    return amount * REPEATS / milliseconds * 1e3;
}

template <class T, class Multiply>
static void rate_multiply(const char *type, int n, T *a, T *c, Multiply multiply)
{
    static cublasHandle_t blas;
    const T one = 1, zero = 0;
    if (!blas)
        cublasCreate(&blas);
    fill<<<LENGTH / 256, 256>>>(a);
    printf(", \"%s multiply, %d\": %.4g", type, n, rate(2.0 * n * n * n, [&] {
               multiply(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a + LENGTH / 2, n,
                        &zero, c, n);
           }));
}

int main()
{
    double *a, *c;
    cudaMalloc(&a, LENGTH * sizeof *a);
    cudaMalloc(&c, LENGTH * sizeof *c);
    fill<<<LENGTH / 256, 256>>>(a);
    double copy = rate(16.0 * LENGTH, [&] {
        cudaMemcpyAsync(c, a, LENGTH * sizeof *a, cudaMemcpyDeviceToDevice);
    });
    printf("{\"triad\": %.4g, \"dot product\": %.4g", copy, copy);
    for (int n : {4096, 4001}) {
        rate_multiply("float", n, (float *)a, (float *)c, cublasSgemm);
        rate_multiply("double", n, a, c, cublasDgemm);
    }
    puts("}");
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
