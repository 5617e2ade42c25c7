/* One region takes many grids of separately allocated rows in turn, as a multigrid's do.  After the
 * first sweep no launch should follow their pointers, or compare their rows, again. */
#include "overhead.h"

enum { GRIDS = 48, ROWS = 2000, COLUMNS = 16 };

static float **grids[GRIDS];

static KERNEL void blend(float **to, float **from)
{
#pragma offload
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            to[row][column] = (to[row][column] + from[row][column] + 1) / 2;
}

static void sweep(void)
{
    for (int k = 1; k < GRIDS; k++)
        blend(grids[k], grids[k - 1]);
    clock(); /* which waits for the kernels */
}

int main(void)
{
    for (int k = 0; k < GRIDS; k++) {
        grids[k] = malloc(ROWS * sizeof **grids);
        for (int row = 0; row < ROWS; row++)
            grids[k][row] = calloc(COLUMNS, sizeof ***grids);
    }
    MEASURE("a sweep over the grids", "", sweep());
    return grids[GRIDS - 1][0][0] <= 0;
}
