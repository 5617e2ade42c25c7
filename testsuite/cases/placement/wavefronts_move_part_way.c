/* A nest that one CPU thread has begun in order ends along wavefronts on the GPU.
 * plain: clocks/slow.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=4
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=4 OFFLOAD_CHUNKS=equal
 * placed: regions[0]["gpu_iterations"] > 0 and regions[0]["cpu_iterations"] > 0
 */
#include "../ordinary/digest.h"

enum { ROWS = 300, COLUMNS = 1200 };

static unsigned u[ROWS][COLUMNS];

int main(void)
{
    for (unsigned k = 0; k < ROWS * COLUMNS; k++)
        u[k / COLUMNS][k % COLUMNS] = scatter(k);
#pragma offload
    for (int i = 1; i < ROWS - 1; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            u[i][j] = u[i - 1][j] + 3 * u[i][j - 1] + 5 * u[i + 1][j] + 7 * u[i][j + 1];
    SHOW(u);
    return 0;
}
