/* The simulated driver's start-up, context and injected failures. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim.h"

CUresult sim_sticky_error;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner; /* the process that called cuInit */
static bool shut_down;

enum { MAX_GPUS = 16, MAX_CONTEXT_DEPTH = 16 };

static struct CUctx_st {
    bool is_active;
} primaries[MAX_GPUS];
static _Thread_local CUcontext contexts[MAX_CONTEXT_DEPTH];
static _Thread_local int context_depth;

static CUdevice current_device(void)
{
    return (CUdevice)(contexts[context_depth - 1] - primaries);
}

/* All GPUs share one memory here, so a process may work on only one. */
static bool is_on_one_device(void)
{
    static CUdevice used = -1;
    if (used < 0)
        used = current_device();
    return used == current_device();
}

CUresult sim_refuse(CUresult error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("simulated GPU: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return error;
}

static bool must_fail(const char *function)
{
    static long calls, calls_of_named;
    const char *wish = getenv("SIM_FAIL");
    if (!wish || !*wish)
        return false;
    if (*wish != 'c')
        return ++calls == strtol(wish, NULL, 10);
    size_t length = strcspn(wish, ":");
    return length == strcspn(function, "_") && strncmp(wish, function, length) == 0 &&
           ++calls_of_named >= (wish[length] ? strtol(wish + length + 1, NULL, 10) : 1);
}

static CUresult injected_error(const char *function)
{
    const char *wish = getenv("SIM_ERROR");
    CUresult usual = strcmp(function, "cuInit") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_NO_DEVICE;
    return sim_refuse(wish ? (CUresult)strtol(wish, NULL, 10) : usual, "%.*s is made to fail",
                      (int)strcspn(function, "_"), function);
}

/* NVIDIA's driver overruns a stack of half this size. */
static __attribute__((noinline)) void use_stack(void)
{
    volatile char frame[64 << 10];
    for (size_t end = sizeof frame; end; end -= 4096)
        frame[end - 1] = 1;
    (void)frame;
}

CUresult sim_enter(const char *function, bool needs_context)
{
    use_stack();
    pthread_mutex_lock(&lock);
    if (shut_down)
        return CUDA_ERROR_DEINITIALIZED;
    if (owner ? owner != getpid() : strcmp(function, "cuInit") != 0)
        return CUDA_ERROR_NOT_INITIALIZED;
    if (needs_context && !context_depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (needs_context && !is_on_one_device())
        return sim_refuse(CUDA_ERROR_INVALID_CONTEXT, "%s is called on a second GPU", function);
    if (must_fail(function))
        return injected_error(function);
    return needs_context ? sim_sticky_error : CUDA_SUCCESS;
}

void sim_leave(const CUresult *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

static void shut_down_at_exit(void)
{
    shut_down = true;
    if (owner != getpid())
        sim_refuse(CUDA_ERROR_NOT_INITIALIZED, "a forked child ran the driver's exit handler");
}

CUresult cuInit(unsigned flags)
{
    SIM_CALL(false);
    if (!owner)
        atexit(shut_down_at_exit);
    owner = getpid();
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_OUT_OF_MEMORY     ? "out of memory"
            : error == CUDA_ERROR_NO_DEVICE       ? "no CUDA-capable device is detected"
            : error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
                                                  : "simulated error";
    return CUDA_SUCCESS;
}

static int count_gpus(void)
{
    const char *text = getenv("SIM_GPUS");
    return text ? atoi(text) : 1;
}

bool sim_is_device(CUdevice device)
{
    return device >= 0 && device < count_gpus() && device < MAX_GPUS;
}

CUresult cuDeviceGetCount(int *count)
{
    SIM_CALL(false);
    *count = count_gpus();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    SIM_CALL(false);
    *device = ordinal;
    return sim_is_device(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    SIM_CALL(false);
    snprintf(name, size, "simulated GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    SIM_CALL(false);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = 8;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = 0;
        break;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
        *value = getenv("SIM_WATCHDOG") != NULL;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        *value = 256;
        break;
    default:
        return sim_refuse(CUDA_ERROR_INVALID_VALUE, "attribute %d of device %d is not simulated",
                          attribute, device);
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    SIM_CALL(false);
    if (!sim_is_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    *context = &primaries[device];
    (*context)->is_active = true;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    SIM_CALL(false);
    if (!sim_is_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    *flags = 0;
    *active = primaries[device].is_active;
    return CUDA_SUCCESS;
}

static CUresult push(CUcontext context)
{
    if (context < primaries || context >= primaries + MAX_GPUS || !context->is_active ||
        context_depth == MAX_CONTEXT_DEPTH)
        return CUDA_ERROR_INVALID_CONTEXT;
    contexts[context_depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    SIM_CALL(false);
    return push(context);
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    SIM_CALL(false);
    context_depth -= context_depth > 0;
    return context ? push(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    SIM_CALL(false);
    if (!context_depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    *device = current_device();
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    SIM_CALL(false);
    if (!context_depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    *context = contexts[--context_depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    SIM_CALL(true);
    if (limit != CU_LIMIT_STACK_SIZE || value > (size_t)512 << 10)
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}
