/* One heap block holds bins that a region indexes by data, a coroutine's stack and a signal stack.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>

enum { N = 512, BINS = 64 };

static struct arena {
    int bins[BINS];
    char signal_stack[32 << 10], coroutine_stack[256 << 10];
} * arena;
static int keys[N];
static volatile sig_atomic_t seen;

static void count(void)
{
    int *bins = arena->bins;
#pragma offload
    for (int i = 0; i < N; i++)
        bins[keys[i]]++;
}

static void look(int number)
{
    seen = arena->bins[number];
}

int main(void)
{
    static ucontext_t home, away;
    arena = calloc(1, sizeof *arena);
    for (int i = 0; i < N; i++)
        keys[i] = i * 7 % BINS;
    sigaltstack(&(stack_t){.ss_sp = arena->signal_stack, .ss_size = sizeof arena->signal_stack}, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = look, .sa_flags = SA_ONSTACK}, NULL);
    count();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 1000}}, NULL);
    while (!seen) {
    }
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);

    getcontext(&away);
    away.uc_stack =
        (stack_t){.ss_sp = arena->coroutine_stack, .ss_size = sizeof arena->coroutine_stack};
    away.uc_link = &home;
    makecontext(&away, count, 0);
    swapcontext(&home, &away);
    printf("%d %d\n", seen, arena->bins[3]);
    return 0;
}
