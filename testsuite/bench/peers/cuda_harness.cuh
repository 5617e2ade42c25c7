// What the CUDA peers share.
//
// The plain peer uses malloc, cudaMalloc and cudaMemcpy.  The tuned one is a floor and no fair
// rival: its host memory is pinned and its device memory allocated before the clock starts.

#define HD __host__ __device__
#define RESULT(array, count) ((void)0)
#define GRID(n) (unsigned)(((n) + 255) / 256), 256

#define CK(call)                                                                               \
    do {                                                                                       \
        cudaError_t error = (call);                                                            \
        if (error != cudaSuccess) {                                                            \
            fprintf(stderr, "CUDA error, line %d: %s\n", __LINE__, cudaGetErrorString(error)); \
            exit(2);                                                                           \
        }                                                                                      \
    } while (0)

// With TIME_KERNELS set, each launch is timed on the device.  That slows the whole down.
static const bool timing_kernels = getenv("TIME_KERNELS");
static double kernel_seconds;

template <class Launch> static void timed(Launch launch)
{
    static cudaEvent_t before, after;
    if (!timing_kernels)
        return launch();
    if (!before) {
        CK(cudaEventCreate(&before));
        CK(cudaEventCreate(&after));
    }
    float milliseconds;
    CK(cudaEventRecord(before));
    launch();
    CK(cudaEventRecord(after));
    CK(cudaEventSynchronize(after));
    CK(cudaEventElapsedTime(&milliseconds, before, after));
    kernel_seconds += milliseconds / 1e3;
}

#define TIMED(...) timed([&] { __VA_ARGS__; })

#ifdef VARIANT_TUNED
#include <cublas_v2.h>

enum { STREAMS = 3, CHUNKS = 16 };
static const size_t arena_bytes = (size_t)2 << 30;
static char *arena;
static size_t arena_used;
static cudaStream_t streams[STREAMS];
static cublasHandle_t blas;

static void *pinned(size_t size)
{
    void *block;
    CK(cudaMallocHost(&block, size));
    arena_used = 0; // a repetition begins
    return block;
}

#define malloc pinned
#define free cudaFreeHost

template <class T> static T *dev_new(size_t n)
{
    T *block = (T *)(arena + arena_used);
    arena_used += (n * sizeof(T) + 255) / 256 * 256;
    return block;
}

static inline void dev_free(void *) {}

template <class T> static void send(T *to, const T *from, size_t n, cudaStream_t stream)
{
    CK(cudaMemcpyAsync(to, from, n * sizeof(T), cudaMemcpyDefault, stream));
}

static inline cublasHandle_t blas_on(cudaStream_t stream)
{
    cublasSetStream(blas, stream);
    return blas;
}

template <class Work> static void in_chunks(long n, Work work)
{
    for (long k = 0; k < CHUNKS; k++)
        work(n * k / CHUNKS, n * (k + 1) / CHUNKS - n * k / CHUNKS, streams[k % STREAMS]);
    CK(cudaDeviceSynchronize());
}

static void prepare_device()
{
    CK(cudaMalloc(&arena, arena_bytes));
    for (cudaStream_t &stream : streams)
        CK(cudaStreamCreate(&stream));
    cublasCreate(&blas);
}
#else
template <class T> static T *dev_new(size_t n)
{
    T *block;
    CK(cudaMalloc(&block, n * sizeof(T)));
    return block;
}

static inline void dev_free(void *block)
{
    CK(cudaFree(block));
}

static void prepare_device() {}
#endif

template <class T> static T *dev_copy(const T *host, size_t n)
{
    T *block = dev_new<T>(n);
    CK(cudaMemcpy(block, host, n * sizeof(T), cudaMemcpyHostToDevice));
    return block;
}

template <class T> static void dev_fetch(T *host, const T *block, size_t n)
{
    CK(cudaGetLastError());
    CK(cudaMemcpy(host, block, n * sizeof(T), cudaMemcpyDeviceToHost));
}

// Over a block of 256 threads.
__device__ inline double block_sum(double value)
{
    __shared__ double sums[256];
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int width = 128; width; width >>= 1) {
        if (threadIdx.x < width)
            sums[threadIdx.x] += sums[threadIdx.x + width];
        __syncthreads();
    }
    return sums[0];
}

__global__ void set_flag(int *flag)
{
    *flag = 1;
}

static int start_cuda()
{
    prepare_device();
    int ran = 0, *flag = dev_copy(&ran, 1);
    set_flag<<<1, 1>>>(flag);
    dev_fetch(&ran, flag, 1);
    dev_free(flag);
    return ran;
}
