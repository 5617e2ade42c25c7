/* A function in another file whose arguments pick a slice needs no speculation, so threads run it.
 * with: scratch/slices.c
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=gpu
 * report: gpu_iterations >= 6000
 * stderr: \A(offload: .*:[45]\d: .*\n){5}\Z
 */
#include "../ordinary/digest.h"
#include "scratch/slices.h"

enum { ROWS = 4000, WIDTH = 24 };
static int from[ROWS * WIDTH + WIDTH], grid[ROWS * WIDTH + WIDTH];

static void independent(int rows, int width)
{
#pragma offload
    for (int i = 0; i < rows; i++)
        sum_along_row(grid, from, i, width);
    SHOW(grid);
#pragma offload
    for (int i = rows - 1; i > 0; i -= 2)
        mix_group(grid, from, i + 1);
    SHOW(grid);
}

static void dependent(int rows, int width);

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < ROWS * WIDTH; k++)
        from[k] = (int)(scatter(k) % 99);
    independent(ROWS * argc, WIDTH * argc);
    dependent(ROWS * argc, WIDTH * argc);
}

/* In turn: a slice that is one too long, one slice for two iterations, a width that changes, a
 * source that is the target, and a loop that reads the target.  Each must say that it runs in
 * order, and no other may.
 */
static void dependent(int rows, int width)
{
#pragma offload
    for (int i = 0; i < rows; i++)
        sum_into_next_row(grid, from, i, width);
#pragma offload
    for (int i = 0; i < rows; i++)
        mix_group(grid, from, i / 2);
#pragma offload
    for (int i = 0; i < rows; i++)
        sum_along_row(grid, from, i, width - i % 2);
#pragma offload
    for (int i = 0; i < rows; i++)
        mix_group(grid, grid + GROUP, i);
#pragma offload
    for (int i = 1; i < rows; i++)
        if (grid[i] % 2)
            mix_group(grid, from, i);
    SHOW(grid);
}
