/* A clock on which only two things take time: a cube root on the CPU, and a look at the clock.  So
 * the GPU computes for free, and each call of the runtime that is timed costs 20 microseconds. */
#include <math.h>
#include <stdatomic.h>
#include <time.h>

extern const char __executable_start[], etext[]; // NOLINT

static _Atomic long nanoseconds = 1000000000;

double cbrt(double x)
{
    const char *caller = __builtin_return_address(0);
    if (__executable_start <= caller && caller < etext)
        nanoseconds += 2000;
    return pow(x, 1.0 / 3);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    long now = atomic_fetch_add(&nanoseconds, 20000);
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
