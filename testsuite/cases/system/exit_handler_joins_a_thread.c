/* An exit handler that runs after the driver's own lets a thread go on, and joins it.  The thread's
 * results were on the device when the program began to exit.
 * run: OFFLOAD_DEVICE=hybrid
 * placed: runs >= 1
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { N = 256 };

static int values[N];
static pthread_t worker;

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
    pthread_create(&worker, NULL, work, NULL);
    usleep(500000);
}
