/* The first loop takes less time than the runtime does.  The second makes atomic updates through
 * rows, which two threads cannot repay, so it never tries them.
 * plain: clocks/costly_calls.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=2
 * placed: regions[0]["reasons"].get("it is faster as written", 0) > 0.8 * regions[0]["runs"]
 * placed: regions[1]["reasons"] == {"it is faster as written": 1}
 * placed: device == "cpu"
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 14, GROUPS = 3, WIDTH = 4 };

static int a[N];

int main(void)
{
    for (int step = 0; step < 1000; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            a[i] += i < 4 ? (int)cbrt(1.5 + step) : i ^ step;
    }
    long **sums = malloc(GROUPS * sizeof *sums);
    for (int g = 0; g < GROUPS; g++)
        sums[g] = calloc(WIDTH, sizeof **sums);
#pragma offload
    for (int i = 0; i < N; i++)
        sums[a[i] % GROUPS][i % WIDTH] += a[i];
    printf("%d %ld %ld\n", a[N - 1], sums[0][0], sums[GROUPS - 1][WIDTH - 1]);
    return 0;
}
