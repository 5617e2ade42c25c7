/* Short runs leave the driver alone.  A long one starts it, computes meanwhile, and moves over.
 * flags: -O2
 * plain: clocks/slow.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: regions[0]["reasons"] == {"it is small": 1}
 * placed: regions[1]["reasons"] == {"the work so far does not repay starting the driver": 1}
 * placed: 0 < regions[2]["cpu_iterations"] < 4000 and regions[2]["gpu_iterations"] > 0
 */
#include <stdio.h>

enum { N = 4000 };

static unsigned hashes[N];

int main(void)
{
    unsigned long sum = 0;
    int last = 0;
#pragma offload
    for (int i = 0; i < N / 100; i++)
        hashes[i] = i;
#pragma offload
    for (int i = 0; i < N; i++)
        hashes[i] += i * i % 7 + i % 3;
#pragma offload
    for (int i = 0; i < N; i++) {
        unsigned hash = hashes[i];
        for (int k = 0; k < 500; k++)
            hash = (hash ^ hash >> 7) * 2654435761U + 1;
        hashes[i] = hash;
        sum += hash;
        if (hash % 1500 == 0)
            last = i;
    }
    printf("%lu %d %u %u\n", sum, last, hashes[1], hashes[N - 1]);
    return 0;
}
