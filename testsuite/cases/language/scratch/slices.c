#include "slices.h"

void sum_along_row(int *grid, const int *from, int row, int width)
{
    for (int j = 1; j < width; j++)
        grid[row * width + j] = (grid[row * width + j - 1] + from[row * width + j]) % 1009;
}

void sum_into_next_row(int *grid, const int *from, int row, int width)
{
    for (int j = 1; j <= width; j++)
        grid[row * width + j] = (grid[row * width + j - 1] + from[row * width + j]) % 1009;
}

void mix_group(int *grid, const int *from, int group)
{
    for (int k = 0; k < GROUP; k++)
        grid[group * GROUP + k] = (3 * grid[group * GROUP + k] + from[group * GROUP + k]) % 1009;
}
