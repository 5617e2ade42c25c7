/* While the driver runs on a stack of its own, the kernel takes the signal stack to be free.  A
 * second signal must not be given the frames of the handler that is still there.
 * run: OFFLOAD_DEVICE=gpu
 */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { N = 20000 };

static int counts[N];

static void tick(int number)
{
    (void)number;
}

static void count(int number)
{
#pragma offload
    for (int k = 0; k < N; k++)
        counts[k] += k + number;
}

int main(void)
{
    static char stack[1 << 20];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int k = 0; k < 20; k++)
        raise(SIGUSR1);
    printf("%d\n", counts[N - 1]);
}
