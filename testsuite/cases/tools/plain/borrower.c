/* Stands for a CUDA library: it shares the primary context, and queues work on the given stream. */
#include <assert.h>
#include <dlfcn.h>
#include <stddef.h>

void copy_on_device(void *stream, void *to, const void *from, size_t bytes)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*push)(void *) = dlsym(driver, "cuCtxPushCurrent_v2");
    int (*pop)(void **) = dlsym(driver, "cuCtxPopCurrent_v2");
    int (*copy)(void *, const void *, size_t, void *) = dlsym(driver, "cuMemcpyDtoDAsync_v2");
    int error =
        retain(&context, 0) || push(context) || copy(to, from, bytes, stream) || pop(&context);
    assert(!error);
}
