/* Regions of two processes, and then of two threads, count in one atomic object.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: another thread or process may use the atomic object
 * report: gpu_iterations == 4096
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 4096, ROUNDS = 20 };

static void add(atomic_long *counter)
{
#pragma offload
    for (int i = 0; i < N; i++)
        atomic_fetch_add_explicit(counter, i % 3, memory_order_relaxed);
}

static void *count(void *counter)
{
    for (int round = 0; round < ROUNDS; round++)
        add(counter);
    return NULL;
}

static pthread_barrier_t together;

static void *count_together(void *counter)
{
    pthread_barrier_wait(&together);
    count(counter);
    pthread_barrier_wait(&together);
    return NULL;
}

int main(void)
{
    static atomic_long own;
    atomic_long *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    count(shared);
    if (!child)
        _exit(0);
    wait(NULL);
    add(&own); /* nobody else can use it yet */

    pthread_t other;
    pthread_barrier_init(&together, NULL, 2);
    pthread_create(&other, NULL, count_together, &own);
    count_together(&own);
    pthread_join(other, NULL);
    printf("%ld %ld\n", *shared, own);
}
