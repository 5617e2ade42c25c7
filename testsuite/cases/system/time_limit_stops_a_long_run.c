/* One run would take a long time.  The first signal's handler returns, and the second's jumps out.
 * Then the region runs again.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { BINS = 16 };

static unsigned long bins[BINS];
static sigjmp_buf way_out;
static volatile sig_atomic_t ticks, saw_counts;

static void tick(int number)
{
    saw_counts |= bins[3] != 0;
    if (++ticks == 2)
        siglongjmp(way_out, number);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 1000}}, NULL);
}

static void count(long trips)
{
#pragma offload
    for (long i = 0; i < trips; i++)
        bins[(i * i >> 3) % BINS]++;
}

int main(void)
{
    signal(SIGALRM, tick);
    if (!sigsetjmp(way_out, 1)) {
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 20000}}, NULL);
        count(30000000000);
        puts("the run has ended");
    }
    for (int k = 0; k < BINS; k++)
        bins[k] = 0;
    count(100000);
    printf("%d %d %lu\n", ticks, saw_counts, bins[3]);
    return 0;
}
