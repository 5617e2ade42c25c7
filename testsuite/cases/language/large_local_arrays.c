/* Local arrays that are too large for a GPU thread's stack, or whose length comes from data. */
#include <stdio.h>

enum { N = 700, LONGEST = 80000 };

static int lengths[N];
static unsigned digests[N];

static unsigned digest(long *items, int length, int step)
{
    unsigned sum = 0;
    for (int k = 0; k < length; k += step)
        items[k] = k ^ length;
    for (int k = 0; k < length; k += step)
        sum = sum * 7 + (unsigned)items[(length - 1 - k) / step * step];
    return sum;
}

static __attribute__((noinline)) void with_length(int length)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        long first[length + i], second[length];
        digests[i] +=
            digest(first, length + i, 97) + digest(second, length, 89) + (unsigned)first[0];
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        lengths[i] = 1 + i * i % 3000;
    unsigned sum = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        long path[LONGEST];
        sum += digests[i] = digest(path, LONGEST - i, 9001);
    }
#pragma offload
    for (int i = 0; i < N; i++)
        for (int round = 1; round < 4; round++) {
            long items[lengths[i] * round];
            digests[i] += digest(items, lengths[i] * round, 211);
        }
    with_length(10);
    with_length(5000);
    for (int i = 0; i < N; i++)
        sum = sum * 31 + digests[i];
    printf("%u\n", sum);
}
