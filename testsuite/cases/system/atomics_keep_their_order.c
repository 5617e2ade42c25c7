/* A region releases its elements one by one, and another thread acquires each and all before it.
 * stderr: the atomic operation on line .* may synchronise with another thread
 * report: gpu_iterations == 0
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { N = 4096 };

static int values[N];
static atomic_int is_ready[N];

static void *consume(void *sum)
{
    for (int last = 63; last < N; last += 64) {
        while (!atomic_load_explicit(&is_ready[last], memory_order_acquire))
            sched_yield();
        for (int i = last - 63; i <= last; i++)
            *(long *)sum += values[i];
    }
    return NULL;
}

int main(void)
{
    long sum = 0;
    pthread_t consumer;
    pthread_create(&consumer, NULL, consume, &sum);
#pragma offload
    for (int i = 0; i < N; i++) {
        values[i] = 3 * i + 1;
        atomic_store_explicit(&is_ready[i], 1, memory_order_release);
    }
    pthread_join(consumer, NULL);
    printf("%ld\n", sum);
}
