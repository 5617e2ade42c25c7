/* Iterations on any CPU thread divide by zero, and the handler jumps out.  Others touch protected
 * pages, and the handler opens each page and returns.  Handlers run on the program's own thread.
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 1 << 20, PAGE = 4096, CLOSED = 8 };

static int divisors[N], quotients[N];
static _Thread_local sigjmp_buf way_out;
static _Thread_local int opened;

static void jump(int number)
{
    siglongjmp(way_out, number);
}

static void open_page(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    mprotect((void *)((uintptr_t)info->si_addr & -PAGE), PAGE, PROT_READ | PROT_WRITE);
    opened = 1;
}

static long divide(void)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += quotients[i] = i / divisors[i];
    return sum;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        divisors[i] = 1 + i % 7;
    signal(SIGFPE, jump);
    for (volatile int place = 5; place < N; place += N / 7) {
        divisors[place] = 0;
        if (sigsetjmp(way_out, 1))
            printf("caught at %d\n", place);
        else
            printf("%ld\n", divide());
        divisors[place] = 3;
    }
    printf("%ld\n", divide());

    int *lazy = aligned_alloc(PAGE, N * sizeof *lazy);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, 0);
    for (int k = 0; k < CLOSED; k++)
        mprotect(lazy + (k + 1) * (N / CLOSED) - PAGE, PAGE, PROT_NONE);
#pragma offload
    for (int i = 0; i < N; i++)
        lazy[i] = quotients[i] + 1;
    printf("%d %d\n", opened, lazy[N - PAGE]);
    return 0;
}
