/* Counts the threads that have called. */
#include <omp.h>
#include <stdatomic.h>

static atomic_uint seen;

int witness(int value)
{
    seen |= 1U << omp_get_thread_num();
    return value;
}

int count_witnesses(void)
{
    return __builtin_popcount(atomic_exchange(&seen, 0));
}
