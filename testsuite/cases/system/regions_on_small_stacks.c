/* The driver would overrun a small thread's or coroutine's stack, so their regions run on the CPU.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: needs 64 KiB of free stack
 * report: gpu_iterations == 2 * 20000 and cpu_iterations == 2 * 20000
 */
#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

enum { N = 20000, SMALL = 24 << 10, LARGE = 256 << 10 };

static int counts[N];

static void count(void)
{
#pragma offload
    for (int k = 0; k < N; k++)
        counts[k] += k;
}

static void *count_in_thread(void *unused)
{
    count();
    return unused;
}

static void in_thread(size_t stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack);
    if (pthread_create(&thread, &attributes, count_in_thread, NULL) == 0)
        pthread_join(thread, NULL);
    printf("%d\n", counts[N - 1]);
}

/* The stack is the end of a large array, so only makecontext is told its size. */
static void in_coroutine(size_t stack)
{
    static char arena[1 << 20];
    static ucontext_t home, away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = arena + sizeof arena - stack, .ss_size = stack};
    away.uc_link = &home;
    makecontext(&away, count, 0);
    swapcontext(&home, &away);
    printf("%d\n", counts[N - 1]);
}

int main(void)
{
    in_thread(SMALL);
    in_thread(LARGE);
    in_coroutine(LARGE);
    in_coroutine(SMALL);
}
