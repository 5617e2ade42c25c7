/* Which GPU the process uses: the one that the program has chosen for CUDA code of its own, or else
 * the one for its rank.  cudaSetDevice shows as a current context, and as an active primary one. */
#include <dlfcn.h>
#include <stdio.h>

#include "base/ranks.h"
#include "base/settings.h"
#include "base/spare_stack.h"
#include "device/cuda_driver.h"

enum { NO_DEVICE = -1 };

static _Atomic int programs_device = NO_DEVICE;

static void ask_for_device(void *library)
{
    int (*get_device)(int *), device;
    *(void **)&get_device = dlsym(library, "cuCtxGetDevice");
    if (get_device && get_device(&device) == 0)
        programs_device = device;
}

/* A program that has not loaded the driver has chosen nothing, and loading it takes long. */
void ofl_cuda_note_choice(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        ofl_call_on_spare_stack(ask_for_device, library);
        dlclose(library);
    }
    dlerror(); /* the program must not find our error there */
}

/* The greater, the surer it is that the program wants the device.  Negative if the driver fails. */
static int preference_for(int device, bool is_ranks)
{
    unsigned flags;
    int is_active;
    if (!CUDA_TRY(cuDevicePrimaryCtxGetState, device, &flags, &is_active))
        return -1;
    return device == programs_device ? 4 : 2 * (is_active != 0) + is_ranks;
}

/* A kernel that outlasts the limit destroys the context, and the data that is only there. */
static bool check_watchdog(void)
{
    int has_limit;
    if (!CUDA_TRY(cuDeviceGetAttribute, &has_limit, CUDA_ATTRIBUTE_KERNEL_TIMEOUT, ofl_cuda.device))
        return false;
    if (!has_limit || ofl_settings()->device != OFFLOAD_AUTO)
        return true;
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "GPU %d drives a display, whose watchdog kills long kernels; choose another with "
             "CUDA_VISIBLE_DEVICES, or take the risk with OFFLOAD_DEVICE=gpu or hybrid",
             ofl_cuda.ordinal);
    return false;
}

bool ofl_cuda_choose_device(void)
{
    int count, best = -1;
    if (!CUDA_TRY(cuDeviceGetCount, &count))
        return false;
    for (int ordinal = 0, device; ordinal < count; ordinal++) {
        if (!CUDA_TRY(cuDeviceGet, &device, ordinal))
            return false;
        int preference = preference_for(device, ordinal == ofl_local_rank() % count);
        if (preference < 0)
            return false;
        if (preference > best) {
            best = preference;
            ofl_cuda.device = device;
            ofl_cuda.ordinal = ordinal;
        }
    }
    if (!count)
        snprintf(ofl_device_error, sizeof ofl_device_error, "the NVIDIA driver lists no GPU");
    return count && check_watchdog();
}

/* The CUDA runtime adopts a thread's current context, and with none it would take device 0. */
bool ofl_cuda_share_context(void)
{
    int device, result = CUDA_CALL(cuCtxGetDevice, &device);
    if (result == CUDA_ERROR_INVALID_CONTEXT)
        return CUDA_TRY(cuCtxSetCurrent, ofl_cuda.context);
    if (!ofl_cuda_succeeded(result, "cuCtxGetDevice"))
        return false;
    if (device != ofl_cuda.device)
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "regions run on GPU %d, but this thread has since chosen another; choose before "
                 "the first region, or call cudaSetDevice(offload_cuda_device())",
                 ofl_cuda.ordinal);
    return device == ofl_cuda.device;
}
