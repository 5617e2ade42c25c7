/* One iteration recurses deeper than a GPU thread can.  The others' updates are undone, though the
 * array was on the device only, and are then made once.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: its recursion is too deep for a GPU thread's stack
 * report: gpu_iterations == 2 * 64 and cpu_iterations == 64
 */
#include <stdio.h>

enum { N = 64 };

static unsigned totals[N];

static unsigned walk(int depth)
{
    return depth ? (walk(depth - 1) ^ depth) * 3 % 1009 : 1;
}

static void add_walks(int deepest)
{
#pragma offload
    for (int i = 0; i < N; i++)
        totals[i] += walk(i == 40 ? deepest : i % 5);
}

int main(void)
{
    add_walks(3);
    add_walks(20000);
    add_walks(4);
    printf("%u %u %u\n", totals[1], totals[40], totals[N - 1]);
}
