/* A timer's handler jumps out of a loop of regions again and again, and at last calls exit.  Under
 * -std=c11, signal installs a handler for one delivery only.
 * flags: -O2 -std=c11 -D_POSIX_C_SOURCE=200809L
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { N = 20000, ROUNDS = 5 };

static int cells[N];
static sigjmp_buf way_out;

static void jump(int number)
{
    siglongjmp(way_out, number);
}

static void show(void)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += cells[i];
    printf("%ld\n", sum);
}

static _Noreturn void fill_until_stopped(int value)
{
    for (long step = 0;; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            cells[i] = value;
        if (step == 0)
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 3000}}, NULL);
    }
}

static void leave(int number)
{
    exit(number != SIGALRM);
}

int main(void)
{
    struct sigaction installed;
    for (volatile int round = 1; round <= ROUNDS; round++) {
        printf("%d ", signal(SIGALRM, jump) == SIG_DFL);
        sigaction(SIGALRM, NULL, &installed);
        printf("%d %d ", installed.sa_handler == jump, installed.sa_flags & SA_SIGINFO);
        if (!sigsetjmp(way_out, 1))
            fill_until_stopped(round);
        show();
    }
    atexit(show);
    signal(SIGALRM, leave);
    fill_until_stopped(100);
}
