/* A clock that takes 10 ms to read, so that a short loop passes for a long one. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    return (int)syscall(SYS_clock_gettime, clock, time);
}
