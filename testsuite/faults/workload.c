/* Makes every call that the runtime has to the driver, and prints all that the regions computed.
 * Usage: workload [large].  The large one stages, streams, prints and makes graphs, on a thread of
 * its own. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300, WIDE = 512, ROWS = 600 };

int in_other_file(int x);

static int first[4 * N], second[4 * N];

static int depth(int n)
{
    return n < 2 ? 1 : 1 + depth(n / 2) + depth(n / 3);
}

static void small_regions(void)
{
    for (int step = 0; step < 2; step++) {
        long sum = 0;
#pragma offload device(gpu)
        for (int i = 0; i < 4 * N; i++)
            first[i] += i * (step + 1);
        memcpy(second, first, sizeof first);
        memset(first, 0, sizeof first);
        second[step]--;
#pragma offload device(hybrid)
        for (int i = 0; i < 4 * N; i++)
            sum += second[i]++;
        printf("%ld %d\n", sum, second[N]);
    }
#pragma offload device(gpu)
    for (int i = 0; i < N; i++)
        first[i] = in_other_file(second[i]) + depth(i % 9);
    printf("%d %d\n", first[7], first[N - 1]);
}

/* The first sequence repeats until it is a graph, and the many others push it out. */
static void sequences(void)
{
    for (int round = 0; round < 48; round++) {
        for (int step = 0; step < (round < 10 ? 2 : round - 7); step++)
#pragma offload device(gpu)
            for (int i = 0; i < 2; i++)
                first[i] += i + round + step;
        printf("%d\n", first[1]);
    }
}

static void *large_regions(void *unused)
{
    long(*rows)[WIDE] = calloc(ROWS, sizeof *rows), digest = 0;
#pragma offload device(gpu)
    for (int i = 0; i < ROWS / 2; i++) /* it fits, and looks heavy */
        for (int k = 0; k < 1000000 && rows[i][i % WIDE] < 3; k++)
            rows[i][i % WIDE] += 2;
#pragma offload device(gpu)
    for (int i = 0; i < ROWS; i++)
        rows[i][i % WIDE] += rows[i][0] + i;
    for (int i = 0; i < ROWS; i++)
        digest = (digest * 31 + rows[i][i % WIDE]) % 1000003;
#pragma offload device(gpu)
    for (int i = 0; i < 3; i++)
        printf("%ld\n", digest + rows[i + 1][i + 1]);
    free(rows);
    sequences();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc == 1)
        small_regions();
    else if (pthread_create(&thread, NULL, large_regions, argv) == 0)
        pthread_join(thread, NULL);
    printf("%d\n", second[4 * N - 1]);
    return 0;
}
