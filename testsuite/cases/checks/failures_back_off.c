/* A loop whose iterations keep meeting is soon checked only now and then, and says so once.  When
 * they stop meeting, it returns to the GPU.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: its iterations meet in 'level' on line 24
 * report: gpu_iterations >= 100 * 1009 and launches - gpu_iterations / 1009 < 20
 */
#include <stdio.h>

enum { N = 1009, FAILING = 100, RUNS = 400 };
static int place[N];
static double level[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        place[i] = i * 17 % N;
    for (int run = 0; run < RUNS; run++) {
        if (run < FAILING)
            place[0] = place[run + 1];
        else if (run == FAILING)
            place[0] = 0;
#pragma offload
        for (int i = 0; i < N; i++)
            level[place[i]] = level[place[i]] * 0.5 + (i + run) % 16;
    }
    printf("%a %a\n", level[0], level[17]);
    return 0;
}
