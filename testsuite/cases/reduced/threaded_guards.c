/* GCC must not copy a call onto a path between two guards where its size is known to be negative,
 * and then warn of it.
 * flags: -O3
 */
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noipa)) long total(int margin)
{
    int rows = 40 + margin, columns = 35 + margin;
    long **table = calloc(rows, sizeof *table), sum = 0;
    table[0] = malloc(rows * columns * sizeof **table);
    for (int i = 0; i < rows; i++)
        table[i] = table[0] + i * columns;
    long(*grid)[columns] = calloc(rows, sizeof *grid);
#pragma offload
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sum += table[i][j] = grid[i][j] + i * j;
    return sum;
}

int main(void)
{
    printf("%ld\n", total(0));
    return 0;
}
