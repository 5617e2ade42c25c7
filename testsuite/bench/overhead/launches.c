/* Launches on resident data, one after another.  The plain build makes them with the driver. */
#include "overhead.h"

enum { N = 256, BURST = 200, BURSTS = 100 };

#ifdef __OFFLOAD__

static float *x, *y;

static void start(void)
{
    x = calloc(N, sizeof *x);
    y = calloc(N, sizeof *y);
}

static KERNEL void launch(int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        y[i] += x[i];
}

static void await(void)
{
    clock();
}

#else

#include <cuda.h>

#define CHECK(call) ((call) == CUDA_SUCCESS ? (void)0 : (fputs(#call " failed\n", stderr), exit(1)))

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".entry add(.param .u64 x, .param .u64 y, .param .u32 n) {\n"
                          "  .reg .u32 i, m; .reg .u64 p, q; .reg .f32 a, b; .reg .pred past;\n"
                          "  mov.u32 i, %tid.x; ld.param.u32 m, [n];\n"
                          "  setp.ge.u32 past, i, m; @past ret;\n"
                          "  ld.param.u64 p, [x]; mad.wide.u32 p, i, 4, p;\n"
                          "  ld.param.u64 q, [y]; mad.wide.u32 q, i, 4, q;\n"
                          "  ld.global.f32 a, [p]; ld.global.f32 b, [q];\n"
                          "  add.f32 b, b, a; st.global.f32 [q], b; ret;\n}\n";

static CUdeviceptr x, y;
static CUfunction kernel;
static CUstream stream;

static void start(void)
{
    CUcontext context;
    CUmodule module;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxPushCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&kernel, module, "add"));
    CHECK(cuMemAlloc(&x, N * sizeof(float)));
    CHECK(cuMemAlloc(&y, N * sizeof(float)));
}

static KERNEL void launch(int n)
{
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, N, 1, 1, 0, stream, (void *[]){&x, &y, &n}, NULL));
}

static void await(void)
{
    CHECK(cuStreamSynchronize(stream));
}

#endif

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    double times[BURSTS];
    start();
    for (int burst = 0; burst < BURSTS; burst++) {
        double begun = now();
        for (int k = 0; k < BURST; k++)
            launch(N);
        await();
        times[burst] = now() - begun;
    }
    qsort(times, BURSTS, sizeof *times, ascending);
    printf("launch, median of bursts (us)\t%g\n", 1e6 * times[BURSTS / 2] / BURST);
    return 0;
}
