/* The stacks of GPU threads.  The driver sets one aside for every thread that could be resident.  A
 * launch would make them larger by itself, but if that failed it would be too late for the CPU. */
#include <pthread.h>
#include <stdio.h>

#include "device/cuda_driver.h"

#define USUAL_STACK OFL_KIB
#define DEEP_STACK (128 * OFL_KIB) /* for recursion: 1,000 frames of 128 bytes */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards changes to the next */
static _Atomic size_t stack_bytes = USUAL_STACK;

size_t ofl_cuda_frame_bytes(ofl_kernel kernel)
{
    int bytes;
    return CUDA_TRY(cuFuncGetAttribute, &bytes, CUDA_FUNCTION_LOCAL_BYTES, kernel) ? bytes : 0;
}

bool ofl_cuda_fit_stack(size_t bytes)
{
    if (bytes <= stack_bytes)
        return true;
    pthread_mutex_lock(&lock);
    if (bytes > stack_bytes && CUDA_TRY(cuCtxSetLimit, CUDA_LIMIT_STACK_SIZE, bytes))
        stack_bytes = bytes;
    pthread_mutex_unlock(&lock);
    return bytes <= stack_bytes;
}

static size_t deep_bytes;
static char deep_error[sizeof ofl_device_error];

/* The deepest that leaves half of the free memory. */
static void choose_deep_stack(void)
{
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "the GPU is out of memory for the stacks that recursion needs");
    size_t spare = ofl_cuda_available() / 2;
    for (size_t bytes = DEEP_STACK; bytes > USUAL_STACK && !deep_bytes; bytes /= 2)
        if ((bytes <= stack_bytes || bytes * ofl_cuda.resident_threads <= spare) &&
            ofl_cuda_fit_stack(bytes))
            deep_bytes = bytes;
    snprintf(deep_error, sizeof deep_error, "%s", ofl_device_error);
}

size_t ofl_cuda_deepen_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_deep_stack);
    if (!deep_bytes)
        snprintf(ofl_device_error, sizeof ofl_device_error, "%s", deep_error);
    return deep_bytes;
}
