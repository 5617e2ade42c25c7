/* Appends keep the order of the iterations, and need no check as they run.
 * flags: -O2
 * flags: -O0
 */
#include <string.h>

#include "digest.h"

enum { N = 4500 };
static int x[N], a[3 * N], b[N + 1], starts[N];
static struct pair {
    int from, to;
} pairs[3 * N];

static int is_prime(int number)
{
    for (int d = 2; d * d <= number; d++)
        if (number % d == 0)
            return 0;
    return number > 1;
}

static int *copy_odd(int *to, const int *from, const int *end)
{
#pragma offload
    for (; from != end; from++)
        if (*from & 1)
            *to++ = *from;
    return to;
}

static size_t keep_large(int *values, size_t n)
{
    size_t kept = 0;
#pragma offload
    for (size_t i = 0; i < n; i++)
        if (values[i] > 300000)
            values[kept++] = values[i] / 2;
    return kept;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = (int)scatter(i);
    printf("%d\n", (int)(copy_odd(a, x, x + N) - a));
    SHOW(a);
    int front = 0, back = N;
#pragma offload
    for (int i = 0; i < N; i++)
        if (is_prime(x[i] % 1000))
            a[front++] = i;
        else
            b[--back] = i;
    SHOW(a), SHOW(b);
    unsigned count = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        starts[i] = (int)count;
        for (int k = 0; k < 3; k++)
            if (x[i] >> k & 1) {
                pairs[count].from = i;
                pairs[count++].to = k;
            }
    }
    SHOW(starts), SHOW(pairs);
    int at = 0, n = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        int size = x[i] % 4;
        for (int k = 0; k < size; k++)
            a[at + k] = i - k;
        at += size;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        b[n] = x[i];
        n += x[i] % 3 == 1;
    }
    SHOW(a), SHOW(b);
    printf("%d %d %u %d %d %zu\n", front, back, count, at, n, keep_large(x, N));
    SHOW(x);
}
