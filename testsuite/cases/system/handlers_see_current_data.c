/* A fast timer's handler looks at what the last region wrote.  It interrupts regions, guards,
 * malloc and loops that overwrite the data.  It is built with the plugin or without, has a small
 * stack of its own, or runs on another thread.
 * flags: -O2 -pthread
 * plain: parts/plain_handler.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=3
 * report: all(r["gpu_iterations"] > 0 for r in regions) and regions[0]["cpu_iterations"] == 0
 * stderr: ^$|^offload: regions run on the CPU: the driver shuts down as the program exits$
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { N = 512, TICKS = 40, SIGNAL_STACK = 16 << 10 };

int cells[N];
volatile sig_atomic_t step, ticks, stale;

void install_plain_handler(int flags);

static void look(int number)
{
    (void)number;
    stale |= cells[7] < step;
    ticks++;
}

static void work(void)
{
    for (ticks = 0; ticks < TICKS;) {
        int next = step + 1;
#pragma offload
        for (int i = 0; i < N; i++)
            cells[i] = next;
        step = next;
        for (int k = 0; k < 2000; k++) {
            void *volatile block = malloc(2000);
            free(block);
        }
        for (int i = N - 1; next % 2 && i >= 0; i--)
            cells[i] = next + rand() % 2;
    }
}

/* After the timer is set nothing synchronises, so this thread keeps its data. */
static void *work_apart(void *unused)
{
    for (unsigned long round = 0;; round++) {
#pragma offload
        for (int i = 0; i < N; i++)
            cells[i] = 1 << 30;
        if (round == 0)
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 5000}}, NULL);
    }
    return unused;
}

static void report(const char *way)
{
    printf("%s: %s\n", way, stale ? "stale" : "current");
    stale = 0;
}

int main(void)
{
    signal(SIGALRM, look);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1500}, {0, 1500}}, NULL);
    work();
    report("with guards");

    install_plain_handler(0);
    work();
    report("without guards");

    sigaltstack(&(stack_t){.ss_sp = malloc(SIGNAL_STACK), .ss_size = SIGNAL_STACK}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = look, .sa_flags = SA_ONSTACK}, NULL);
    work();
    report("on its own stack");

    pthread_t thread;
    sigset_t alarm, none;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    sigemptyset(&none);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    step = 1 << 30;
    pthread_create(&thread, NULL, work_apart, NULL);
    sigsuspend(&none);
    report("on another thread");
    return 0;
}
