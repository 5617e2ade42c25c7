/* Floating-point bounds, unsigned counters that end by wrapping, scaled tests and computed steps.
 */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static long a[2000];

__attribute__((noinline)) static void run(int n, double limit)
{
    long sum = 0;
    int i;
    unsigned u;
#pragma offload
    for (i = 0; i < 1e3; i++)
        a[i] += i;
    sum += i;
#pragma offload
    for (i = 0; i < n * 0.5; i++)
        a[i] += 3;
    sum += i;
#pragma offload
    for (size_t k = 1; k <= sqrt(limit); k += 2)
        sum += k;
#pragma offload
    for (i = n; limit < i; i--)
        a[i] ^= i;
#pragma offload
    for (int k = 99999000; k < 1e8f; k++) /* the last few round up to the bound */
        sum += k % 7;
#pragma offload
    for (size_t k = n - 1; k < (size_t)n; k--)
        a[k] = 2 * a[k] + k;
#pragma offload
    for (u = n - 1; u < (unsigned)n; u--)
        sum += a[u] * u;
#pragma offload
    for (int k = 0; 2 * k + 1 < n; k++)
        sum += a[2 * k + 1] * k;
#pragma offload
    for (int k = 500; k != n; k += n > 500 ? 1 : -1)
        sum += a[k];
    int level = n % 5;
#pragma offload
    for (long k = 0; k < n; k += (2L << level) + (abs(level - 3) | 4))
        for (int j = 0; j < 1 << level; j++)
            sum += a[k + j] + a[(j << level) + (level ^ 6)];
    printf("%ld %d %u\n", sum, i, u);
}

int main(void)
{
    run(1001, 625);
    run(1000, 7.5);
    run(0, NAN);
    return 0;
}
