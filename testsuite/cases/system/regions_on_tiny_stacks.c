/* The runtime's own frames would overrun this coroutine's stack, so its loop runs as written.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu
 * stderr: needs 20 KiB of free stack
 * report: runs == 1 and gpu_iterations == 0
 */
#include <stdio.h>
#include <ucontext.h>

enum { N = 20000, TINY = 6 << 10 };

static int counts[N];

static void count(void)
{
#pragma offload
    for (int k = 0; k < N; k++)
        counts[k] += k;
}

int main(void)
{
    static char arena[1 << 18];
    static ucontext_t home, away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = arena + sizeof arena - TINY, .ss_size = TINY};
    away.uc_link = &home;
    makecontext(&away, count, 0);
    swapcontext(&home, &away);
    int spoilt = 0;
    for (size_t k = 0; k < sizeof arena - TINY; k++)
        spoilt += arena[k] != 0;
    printf("%d %d\n", counts[N - 1], spoilt);
}
