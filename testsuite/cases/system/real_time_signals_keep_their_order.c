/* Bursts of queued signals come while the thread is in the runtime, which postpones the first. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SENT = 2000, N = 256 };

static int values[N];
static volatile sig_atomic_t received, misplaced;
static pthread_t receiver;

static void receive(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    misplaced += info->si_value.sival_int != received++ || info->si_errno;
}

static void *send(void *unused)
{
    for (int k = 0; k < SENT; k++) {
        while (pthread_sigqueue(receiver, SIGRTMIN, (union sigval){.sival_int = k}) != 0)
            sched_yield();
        if (k % 20 == 0)
            usleep(200);
    }
    return unused;
}

int main(void)
{
    pthread_t sender;
    receiver = pthread_self();
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = receive, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 0; received < SENT; round++) {
#pragma offload
        for (int i = 0; i < N; i++)
            values[i] = i;
        if (!round)
            pthread_create(&sender, NULL, send, NULL);
    }
    pthread_join(sender, NULL);
    printf("%d of %d out of order, %d\n", misplaced, received, values[7]);
}
