/* An exit handler that runs after the driver's own joins a thread that is still at work.  The
 * thread's results were on the device when the program began to exit.
 *
 * run: OFFLOAD_DEVICE=gpu
 * stderr: ^(offload: regions run on the CPU: the driver shuts down as the program exits\n)?$
 * report: gpu_iterations >= 256
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { N = 256 };

static int values[N];
static pthread_t worker;
static sem_t has_started;

static void step(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        values[i] += i;
}

/* It waits by the clock, since to synchronise would bring its data home. */
static void *work(void *unused)
{
    step();
    sem_post(&has_started);
    step();
    for (time_t end = time(NULL) + 2; time(NULL) < end;) {
    }
    step();
    return unused;
}

static void finish(void)
{
    pthread_join(worker, NULL);
    printf("%d\n", values[N - 1]);
}

int main(void)
{
    atexit(finish);
    sem_init(&has_started, 0, 0);
    pthread_create(&worker, NULL, work, NULL);
    sem_wait(&has_started);
    usleep(300000);
}
