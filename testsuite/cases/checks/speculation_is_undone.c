/* Two lists share a tail in the second of three runs.  That run is undone, with what it printed and
 * summed, though its input was only on the device.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_PROMOTE=0
 * stderr: runs in order on the host: its iterations meet in
 * report: gpu_iterations >= 2 * 500
 */
#include <stdio.h>

enum { LISTS = 500, LENGTH = 3, END = -1 };
static int head[LISTS], next[LISTS * LENGTH];
static long rank[LISTS * LENGTH];

static long reverse_all(void)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < LISTS; i++) {
        int reversed = END;
        for (int node = head[i], after; node != END; node = after) {
            after = next[node];
            next[node] = reversed;
            sum += rank[node] = rank[node] * 3 + i;
            reversed = node;
        }
        head[i] = reversed;
        if (i % 100 == 0)
            printf("list %d starts at %d\n", i, reversed);
    }
    return sum;
}

static void link_all(void)
{
    for (int k = 0; k < LISTS * LENGTH; k++)
        next[k] = k % LENGTH == LENGTH - 1 ? END : k + 1;
    for (int i = 0; i < LISTS; i++)
        head[i] = i * LENGTH;
}

int main(void)
{
    link_all();
    printf("%ld\n", reverse_all());
    head[400] = head[7];
    printf("%ld\n", reverse_all());
    for (int run = 0; run < 3; run++) {
        link_all();
        printf("%ld\n", reverse_all());
    }
    printf("%ld %ld\n", rank[7 * LENGTH], rank[400 * LENGTH]);
    return 0;
}
