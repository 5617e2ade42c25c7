/* Loads the CUDA driver, and checks its results. */
#include "device/cuda_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/spare_stack.h"

struct ofl_cuda ofl_cuda;

/* The errors that destroy the context: a bad address, a time-out, an assertion, and 714 to 719. */
static bool is_kernel_fault(int result)
{
    return result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719);
}

/* These take addresses of the process, and "out of memory" would read as if the GPU were full. */
static bool reserves_addresses(const char *call)
{
    return strcmp(call, "cuInit") == 0 || strcmp(call, "cuDevicePrimaryCtxRetain") == 0 ||
           strcmp(call, "cuMemAddressReserve") == 0;
}

bool ofl_cuda_succeeded(int result, const char *call)
{
    if (result == 0)
        return true;
    ofl_yield_to_exit();
    const char *text = NULL;
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        text = "the NVIDIA driver is too old: it must be as new as the CUDA Toolkit that compiled "
               "this program";
    else
        CUDA_CALL(cuGetErrorString, result, &text);
    snprintf(ofl_device_error, sizeof ofl_device_error, "%s failed: %s (CUDA error %d)", call,
             text ? text : "unknown error", result);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && reserves_addresses(call))
        ofl_blame_address_limit();
    if (is_kernel_fault(result) && ofl_has_suspects())
        ofl_blame_suspects();
    return false;
}

/* The driver's parameters are integers and pointers, at most eleven.  The x86-64 convention gives
 * each a word, and a callee ignores those past its own.  So one relay serves every function. */
typedef int any_function(long, long, long, long, long, long, long, long, long, long, long);

struct call {
    any_function *entry;
    long words[11];
    int result;
};

static void make_call(void *argument)
{
    struct call *call = argument;
    const long *w = call->words;
    call->result = call->entry(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
}

/* The driver overruns a stack of 32 KiB, and any access to data can lead to it. */
static int relay(any_function *entry, long a, long b, long c, long d, long e, long f, long g,
                 long h, long i, long j, long k)
{
    struct call call = {entry, {a, b, c, d, e, f, g, h, i, j, k}, 0};
    ofl_call_on_spare_stack(make_call, &call);
    return call.result;
}

static bool find_symbol(void *library, const char *name, void **entry)
{
    *entry = dlsym(library, name);
    if (!*entry)
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "the NVIDIA driver is too old: it has no %s", name);
    return *entry;
}

static bool find_symbols(void *library)
{
    bool found = true;
#define DRIVER(name, symbol, ...)                                              \
    ofl_cuda.name.relay = (int (*)(void *, __VA_ARGS__))(void (*)(void))relay; \
    found = found && find_symbol(library, #symbol, &ofl_cuda.name.entry);
#include "device/cuda_driver.def"
#undef DRIVER
    return found;
}

static enum ofl_cuda_state make_context(void)
{
    int result = CUDA_CALL(cuInit, 0), major, minor;
    if (!ofl_cuda_succeeded(result, "cuInit"))
        return result == CUDA_ERROR_NO_DEVICE ? OFL_CUDA_ABSENT : OFL_CUDA_BROKEN;
    if (!ofl_cuda_choose_device() ||
        !CUDA_TRY(cuDeviceGetAttribute, &major, CUDA_ATTRIBUTE_MAJOR, ofl_cuda.device) ||
        !CUDA_TRY(cuDeviceGetAttribute, &minor, CUDA_ATTRIBUTE_MINOR, ofl_cuda.device) ||
        !CUDA_TRY(cuDevicePrimaryCtxRetain, &ofl_cuda.context, ofl_cuda.device))
        return OFL_CUDA_BROKEN;
    ofl_cuda.architecture = 10 * major + minor;
    return OFL_CUDA_READY;
}

/* WSL2 reaches the GPU through Windows' display driver model.  Under that, a request for addresses
 * as high as the mirror's has been seen never to return. */
static bool is_under_windows(void)
{
    return access("/dev/dxg", F_OK) == 0;
}

enum ofl_cuda_state ofl_cuda_start(void)
{
    if (is_under_windows()) {
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "under WSL2 the driver cannot grant the device addresses that offload needs");
        return OFL_CUDA_BROKEN;
    }
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        snprintf(ofl_device_error, sizeof ofl_device_error, "there is no NVIDIA driver (%s)",
                 dlerror());
        return OFL_CUDA_ABSENT;
    }
    if (!find_symbols(library))
        return OFL_CUDA_BROKEN;
    ofl_cuda_begin_stocking();
    enum ofl_cuda_state state = make_context();
    ofl_cuda_end_stocking(state == OFL_CUDA_READY);
    return state;
}

bool ofl_cuda_is_installed(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library || access("/dev/nvidiactl", F_OK) == 0 ||
           access("/proc/driver/nvidia", F_OK) == 0;
}
