/* In a time loop that both sides share, the grids cross a few times and after that only halos.
 * flags: -O2
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=2
 * placed: all(r["gpu_iterations"] >= 40 and r["cpu_iterations"] >= 40 for r in regions)
 * placed: bytes_to_device + bytes_to_host <= 8 * (8 * 300 * 200) + 40 * 4 * (8 * 200)
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 300, COLUMNS = 200 };

int main(void)
{
    long(*u)[COLUMNS] = malloc(ROWS * sizeof *u), (*v)[COLUMNS] = malloc(ROWS * sizeof *v), sum = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            u[i][j] = v[i][j] = (i * 31 + j * j) % 1000;
    for (int step = 0; step < 40; step++) {
#pragma offload
        for (int i = 1; i < ROWS - 1; i++)
            for (int j = 1; j < COLUMNS - 1; j++)
                v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + step) % 1009;
        long(*swap)[COLUMNS] = u;
        u = v;
        v = swap;
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            sum += u[i][j] * (i + j);
    printf("%ld\n", sum);
    free(u);
    free(v);
    return 0;
}
