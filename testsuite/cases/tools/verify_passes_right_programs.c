/* OFFLOAD_VERIFY is silent about right loops, and runs none of their effects twice.
 *
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_VERIFY=1
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_VERIFY=1
 * stderr: \Aoffload: [^\n]* not verified: [^\n]* the atomic operation on line \d+\n\Z
 */
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 600 };

static struct padded {
    char tag;
    double weight;
    unsigned flag : 3;
} items[N];

static float bins[4];
static int order[N];

int main(void)
{
    int *shared =
        mmap(NULL, N * sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int scratch[2] = {0}, next = 0, at = -1;
    double cancelled = 0, least = 2;
    printf("buffered, and printed once\n");

#pragma offload
    for (int i = 0; i < N; i++) {
        struct padded item = {(char)i, sin(i), i & 7U};
        items[i] = item;
        shared[i] += i;
        bins[i * 7 % 4] += 0.1F * (float)i;
        cancelled += (i % 2 ? -1e9 : 1e9) + item.weight;
        if (item.weight < least) {
            least = item.weight;
            at = i;
        }
    }
#pragma offload private(scratch)
    for (int i = 0; i < N; i++) {
        scratch[i % 2] = i;
        shared[i] += scratch[i % 2];
    }
#pragma offload independent
    for (int i = 0; i < N; i++)
        order[__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)] = i;

    printf("%d %d %d %.0f %.2f %d\n", shared[N - 1], at, next, bins[1] / 100, cancelled,
           order[0] < N);
    return 0;
}
