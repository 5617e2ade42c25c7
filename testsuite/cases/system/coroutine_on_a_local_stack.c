/* A coroutine's stack is a local array of main, as in the example of makecontext(3).  Its regions
 * index its own local array by data.
 */
#include <stdio.h>
#include <ucontext.h>

enum { N = 256 };

static ucontext_t home, away;
static int places[N];

static __attribute__((noinline)) void scatter(int *table, int amount)
{
#pragma offload
    for (int i = 0; i < N; i++)
        table[places[i]] += amount + i;
}

static void work(int a, int b, int c, int d, int e, int f, int g)
{
    int table[N] = {a, b, c, d, e, f, g};
    for (int round = 0; round < 3; round++) {
        swapcontext(&away, &home);
        scatter(table, round);
        printf("%d %d\n", table[6], table[N - 1]);
    }
}

static __attribute__((noinline)) void visit(void)
{
    int table[N] = {0};
    swapcontext(&home, &away);
    scatter(table, 5);
    printf("%d\n", table[9]);
}

int main(void)
{
    char stack[1 << 20];
    for (int i = 0; i < N; i++)
        places[i] = i * 7 % N;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, (void (*)(void))work, 7, 1, 2, 3, 4, 5, 6, 7);
    for (int round = 0; round < 4; round++)
        visit();
    return 0;
}
