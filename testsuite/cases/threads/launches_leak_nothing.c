/* Eight threads launch regions on blocks that come and go, and memory does not grow.  An argument
 * sets the launches in all, and prints the growth.
 * run: OFFLOAD_DEVICE=gpu SIM_GRANULE=65536
 * run: OFFLOAD_DEVICE=cpu
 */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_THREAD__
enum { THREADS = 4 }; /* its heap is so spread out that more threads' mirrors would collide */
#else
enum { THREADS = 8 };
#endif

enum { PER_BLOCK = 10, LARGEST = 250, WARM_UP = 400 };

/* The smallest block takes 32 bytes.  The slack covers the allocator's caches. */
enum { BYTES_PER_LAUNCH = 1, HEAP_SLACK = 32 << 10, RESIDENT_SLACK = 2 << 20 };

/* The smallest block on a GPU takes 256 bytes, and its memory is taken 2 MiB at a time. */
enum { DEVICE_BYTES_PER_LAUNCH = 4 };

struct usage {
    long heap, resident, device;
};

static long launches = 4000;
static pthread_barrier_t barrier;

static long device_bytes_in_use(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *context;
    size_t available = 0, total = 0;
    if (!driver)
        return 0;
    int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*push)(void *) = dlsym(driver, "cuCtxPushCurrent_v2");
    int (*ask)(size_t *, size_t *) = dlsym(driver, "cuMemGetInfo_v2");
    if (retain(&context, 0) == 0 && (push(context) != 0 || ask(&available, &total) != 0))
        exit(1);
    return (long)(total - available);
}

/* A sanitizer has its own check for leaks.  Its heap is slow to use an address again, so that ever
 * more of it is mirrored on the device. */
static struct usage measure(void)
{
    struct usage usage = {.device = device_bytes_in_use()};
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    usage.device = 0;
#else
    FILE *pages = fopen("/proc/self/statm", "r");
    if (!pages || fscanf(pages, "%*d %ld", &usage.resident) != 1 || fclose(pages) != 0)
        exit(1);
    usage.resident *= 4096;
    usage.heap = (long)(mallinfo2().uordblks + mallinfo2().hblkhd);
#endif
    return usage;
}

static unsigned launch_often(long count)
{
    unsigned digest = 0;
    for (long number = 0; number < count / PER_BLOCK; number++) {
        int n = LARGEST - (int)(number % 4) * 50;
        unsigned *block = calloc(n, sizeof *block), sum = 0;
        for (int step = 1; step < PER_BLOCK; step++)
#pragma offload
            for (int i = 0; i < n; i++)
                block[i] += i * step + number;
#pragma offload
        for (int i = 0; i < n; i++)
            sum += block[i];
        digest = 31 * digest + sum + block[number % n];
        free(block);
    }
    return digest;
}

static void let_main_measure(void)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void *work(void *digest)
{
    launch_often(WARM_UP);
    let_main_measure();
    *(unsigned *)digest = launch_often(launches / THREADS);
    let_main_measure();
    return NULL;
}

static struct usage measure_between_barriers(void)
{
    pthread_barrier_wait(&barrier);
    struct usage usage = measure();
    pthread_barrier_wait(&barrier);
    return usage;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    unsigned digests[THREADS];
    launches = argc > 1 ? atol(argv[1]) : launches;
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int k = 0; k < THREADS; k++)
        pthread_create(&threads[k], NULL, work, &digests[k]);
    struct usage before = measure_between_barriers(), after = measure_between_barriers();
    for (int k = 0; k < THREADS; k++) {
        pthread_join(threads[k], NULL);
        printf("%u\n", digests[k]);
    }
    long heap = after.heap - before.heap, resident = after.resident - before.resident,
         device = after.device - before.device, allowed = BYTES_PER_LAUNCH * launches;
    int leaks = heap > HEAP_SLACK + allowed || resident > RESIDENT_SLACK + allowed ||
                device > DEVICE_BYTES_PER_LAUNCH * launches;
    if (leaks || argc > 1)
        fprintf(stderr,
                "%ld launches added %ld bytes to the heap, %ld resident, %ld on the device\n",
                launches, heap, resident, device);
    return leaks;
}
