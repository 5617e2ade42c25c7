/* Guards in loops that use more and more registers leave alone those that only the caller uses.
 * flags: -O1
 * flags: -O2 -fno-ipa-ra -fno-tree-vectorize
 */
#include <stdio.h>

enum { N = 4096 };
static int resident[N];

#define STEP(k, count) (k < count ? v[k] = v[k] * 3 + table[(v[k] >> 3 ^ i) & 63] : 0)
#define CHASE(count)                                                                        \
    __attribute__((noipa)) static long chase##count(const long *table, int n)               \
    {                                                                                       \
        unsigned long v[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};                                \
        for (int i = 0; table[i & 63] != n; i++) {                                          \
            STEP(0, count), STEP(1, count), STEP(2, count), STEP(3, count), STEP(4, count); \
            STEP(5, count), STEP(6, count), STEP(7, count), STEP(8, count);                 \
        }                                                                                   \
        return (long)(v[0] ^ v[1] ^ v[2] ^ v[3] ^ v[4] ^ v[5] ^ v[6] ^ v[7] ^ v[8]);        \
    }
CHASE(4)
CHASE(5)
CHASE(6)
CHASE(7)
CHASE(8)
CHASE(9)

__attribute__((noipa)) static void around(long (*chase)(const long *, int), const long *table,
                                          long a, long b, long c, long d)
{
    long e = a * b + c, f = c * d + a, result = chase(table, 40);
    printf("%ld %ld %ld %ld %ld %ld %ld\n", result, a, b, c, d, e, f);
}

int main(int argc, char **argv)
{
    (void)argv;
    static long table[64];
    long (*const chases[])(const long *, int) = {chase4, chase5, chase6, chase7, chase8, chase9};
    for (int k = 0; k < 64; k++)
        table[k] = k;
    for (int k = 0; k < 6; k++) {
#pragma offload
        for (int i = 0; i < N; i++)
            resident[i] += i;
        around(chases[k], table, argc, 2, 3, 4);
    }
    printf("%d\n", resident[N - 1]);
    return 0;
}
