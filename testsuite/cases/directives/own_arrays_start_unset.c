/* A thread's own array belongs to the iteration if all iterations use it alike, although nothing
 * proves that they write what they read.  A check that ends the program does not keep the team.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-report
 * report: gpu_iterations >= 12
 */
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { ROWS = 12, POINTS = 32, COLUMNS = 48, PAD = 18 };
static unsigned data[ROWS][POINTS][COLUMNS];
static int block = 16;

static void stage(int half, unsigned from[POINTS][PAD], unsigned to[POINTS][PAD])
{
    if (block > PAD) {
        puts("the block is too wide");
        exit(1);
    }
    for (int group = 0; group < POINTS / 2 / half; group++)
        for (int k = 0; k < half; k++)
            for (int j = 0; j < block; j++) {
                unsigned a = from[group * half + k][j], b = from[group * half + k + POINTS / 2][j];
                to[group * 2 * half + k][j] = a + b;
                to[group * 2 * half + half + k][j] = (a - b) * 3;
            }
}

int main(int argc, char **argv)
{
    (void)argv;
    block *= argc;
    for (int k = 0; k < ROWS * POINTS * COLUMNS; k++)
        data[k / COLUMNS / POINTS][k / COLUMNS % POINTS][k % COLUMNS] = scatter(k);
#pragma omp parallel
    {
        unsigned one[POINTS][PAD], other[POINTS][PAD];
#pragma omp for
        for (int r = 0; r < ROWS; r++) /* note: has its own 'other' */
            for (int first = 0; first <= COLUMNS - block; first += block) {
                for (int k = 0; k < POINTS; k++)
                    for (int j = 0; j < block; j++)
                        one[k][j] = data[r][k][first + j];
                for (int half = 1; half < POINTS / 2; half *= 4)
                    stage(half, one, other), stage(2 * half, other, one);
                for (int k = 0; k < POINTS; k++)
                    for (int j = 0; j < block; j++)
                        data[r][k][first + j] = one[k][j];
            }
    }
    SHOW(data);
}
