#include "plain_library.h"

static const int *kept;

int sum_of(const int *a, int n)
{
    return n ? *a + sum_of(a + 1, n - 1) : 0;
}

void negate(int *a, int n)
{
    while (n--)
        a[n] = -a[n];
}

void copy_with(int *to, const int *from, int n, int (*change)(int))
{
    while (n--)
        to[n] = change(from[n]);
}

void watch(const int *cell)
{
    kept = cell;
}

int watched_plus(int more)
{
    return *kept + more;
}

int watched(void)
{
    return *kept;
}
