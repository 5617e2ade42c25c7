/* A marked loop, and a coroutine that runs it on a stack of a given size. */
#include <stdio.h>
#include <ucontext.h>

enum { N = 20000 };

static int counts[N];

static void count(void)
{
#pragma offload
    for (int k = 0; k < N; k++)
        counts[k] += k;
}

/* An overrun of this stack would go unnoticed, but for the bytes below it. */
static void in_coroutine(size_t stack)
{
    static char arena[256 << 10];
    static ucontext_t home, away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = arena + sizeof arena - stack, .ss_size = stack};
    away.uc_link = &home;
    makecontext(&away, count, 0);
    swapcontext(&home, &away);
    int spoilt = 0;
    for (size_t k = 0; k < sizeof arena - stack; k++)
        spoilt += arena[k] != 0;
    printf("%d %d\n", counts[N - 1], spoilt);
}
