/* A program with a second thread and a signal handler prints in every step, and its array still
 * crosses once each way.
 * flags: -O2 -pthread
 * report: cpu_iterations == 0 and bytes_to_device <= 4 * 5000 and bytes_to_host <= 4 * 5000 + 64
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 5000 };

static int cells[N];

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void leave(int number)
{
    _exit(number);
}

int main(void)
{
    pthread_t thread;
    signal(SIGTERM, leave);
    pthread_create(&thread, NULL, idle, NULL);
    for (int step = 0; step < 6; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            cells[i] += i;
        printf("step %d\n", step);
        fflush(stdout);
    }
    printf("%d\n", cells[N - 1]);
    return 0;
}
