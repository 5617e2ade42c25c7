/* Each short loop walks a column, whose range spans the whole matrix.  Its launch costs more than
 * the host would take for those few cells, so the data does not stay.
 * plain: clocks/costly_calls.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: any("cost more" in site["site"] for site in copy_sites)
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>

enum { ROWS = 64, COLUMNS = 8192, STEPS = 2, WALKED = 8000 };

static double a[ROWS][COLUMNS];

int main(void)
{
    offload_init();
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j += 2)
                a[i][j] = cbrt(a[i][j] + i + j);
        for (int j = 0; j < WALKED; j++)
#pragma offload
            for (int i = 0; i < ROWS; i++)
                a[i][j] += i;
    }
    printf("%.6f %.6f\n", a[3][128], a[ROWS - 1][5]);
}
