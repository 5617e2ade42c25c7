/* The driver needs more stack than a thread, a coroutine or a deep recursion may have left.
 * run: OFFLOAD_DEVICE=gpu
 * report: gpu_iterations == 3 * 20000 and cpu_iterations == 0
 */
#include <pthread.h>

#include "counting_coroutine.h"

enum { SMALL = 32 << 10, LARGE = 256 << 10 };

static void *count_in_thread(void *unused)
{
    count();
    return unused;
}

static __attribute__((noinline)) int read_after_taking(size_t bytes)
{
    volatile char taken[bytes];
    taken[0] = 1;
    return counts[N / 2] + taken[0];
}

/* The region has room, but the read that brings its result home has little. */
static void *read_from_the_depths(void *unused)
{
    count();
    printf("%d\n", read_after_taking(LARGE - SMALL));
    return unused;
}

static void in_thread(void *(*run)(void *), size_t stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack);
    if (pthread_create(&thread, &attributes, run, NULL) == 0)
        pthread_join(thread, NULL);
    printf("%d\n", counts[N - 1]);
}

int main(void)
{
    in_thread(count_in_thread, SMALL);
    in_thread(read_from_the_depths, LARGE);
    in_coroutine(SMALL);
}
