/* _Float16 in memory, in arithmetic, in calls, and as a value from before or for after the loop.
 * flags: -O2
 * flags: -O0
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 600 };

struct pair {
    _Float16 first, second;
};

static _Float16 x[N], y[N];
static struct pair pairs[N];
static int tests[N];

static _Float16 power(_Float16 base, int exponent)
{
    return exponent ? base * power(base, exponent - 1) : 1;
}

static __attribute__((noinline)) _Float16 transform(_Float16 scale)
{
    _Float16 last = 0;
    float sum = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        _Float16 third = (_Float16)(i / 3.0), large = (_Float16)(i * 200L);
        y[i] = x[i] * scale + third;
        y[i] -= power(x[i] / 4, i % 4);
        struct pair made = {-x[i], i % 2 ? large : (_Float16)(i * 0x1p-26F)}, zero = {0};
        pairs[i] = i % 7 ? made : zero;
        tests[i] = (x[i] < scale) + 2 * (x[i] == 0) + 4 * !!signbit(x[i]) +
                   8 * !!isinf((_Float16)(x[i] * 20000)) + 16 * (int)x[i];
        if (x[i] > 3)
            last = x[i];
        sum += x[i];
    }
    printf("%g\n", sum);
    return last;
}

static unsigned hash_of(const void *bytes, size_t size)
{
    unsigned hash = 0;
    for (size_t k = 0; k < size; k++)
        hash = hash * 31 + ((const unsigned char *)bytes)[k];
    return hash;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = (_Float16)((i % 401 - 200) / 32.0);
    printf("%g\n", (double)transform((_Float16)1.3));
    printf("%u %u %u\n", hash_of(y, sizeof y), hash_of(pairs, sizeof pairs),
           hash_of(tests, sizeof tests));
}
