/* Chooses GPU 2 as cudaSetDevice does, at the time that the argument names, and says which GPU the
 * regions and its own code get. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <offload.h>

/* As in <cuda.h>. */
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuCtxGetDevice(int *device);

static int values[1000];

static void set_device(int device)
{
    void *context;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
}

static void *choose(void *unused)
{
    set_device(2);
    return unused;
}

int main(int argc, char **argv)
{
    const char *when = argc > 1 ? argv[1] : "never";
    pthread_t thread;
    if (strcmp(when, "before") == 0) {
        set_device(1);
        set_device(2);
    }
    if (strcmp(when, "elsewhere") == 0 && pthread_create(&thread, NULL, choose, NULL) == 0)
        pthread_join(thread, NULL);
#pragma offload
    for (int i = 0; i < 1000; i++)
        values[i] = i;
    if (strcmp(when, "after") == 0)
        set_device(2);
    int own = -1, regions = offload_cuda_device(), has_stream = offload_stream() != NULL;
    int is_lent = offload_lend(values, sizeof values, OFFLOAD_TO_READ) != NULL;
    offload_reclaim();
    cuCtxGetDevice(&own);
    printf("regions %d, own %d, stream %d, lent %d, %d\n", regions, own, has_stream, is_lent,
           values[999]);
    return 0;
}
