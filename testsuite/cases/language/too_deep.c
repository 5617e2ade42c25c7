/* Recursion past a GPU thread's stack is undone, and CPU threads do the work.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: its recursion is too deep
 * report: gpu_iterations == 0 and cpu_iterations == 4
 */
#include <stdio.h>

static unsigned descend(const unsigned *above, int depth)
{
    unsigned frame[8];
    for (int k = 0; k < 8; k++)
        frame[k] = above[(k + depth) % 8] * 31 + k;
    return depth ? frame[descend(frame, depth - 1) % 8] : 0;
}

int main(int argc, char **argv)
{
    static unsigned seed[8], results[4];
    int depth = argc > 1 && *argv ? 1000 : 50000;
#pragma offload
    for (int i = 0; i < 4; i++)
        results[i] += 1 + descend(seed, depth + i);
    printf("%u %u\n", results[0], results[3]);
    return 0;
}
