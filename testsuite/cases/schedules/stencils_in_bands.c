/* Threads take a point from each of several rows, and the rows do not divide evenly.  The sweeps
 * are long enough to run forwards and backwards by turns, and a red-black one shares its rows.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=none SIM_RACES=0
 */
#include "../ordinary/digest.h"

enum { ROWS = 1031, COLUMNS = 1019 };

static unsigned a[ROWS][COLUMNS], b[ROWS][COLUMNS];

static __attribute__((noipa)) void sweep(int rows, int n, const unsigned *from, unsigned *to)
{
#pragma offload
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] +=
                from[(i - 1) * n + j] * 3 + from[(i + 1) * n + j] * 5 + from[i * n + j - 1];
}

/* Some bands reach from one plane into the next. */
static __attribute__((noipa)) void sweep_planes(int planes, int rows, int n, const unsigned *from,
                                                unsigned *to)
{
#pragma offload
    for (int p = 0; p < planes; p++)
        for (int i = 1; i < rows - 1; i++)
            for (int j = 0; j < n; j++) {
                int k = (p * rows + i) * n + j;
                to[k] += from[k - n] * 3 + from[k + n] * 5 + p;
            }
}

static __attribute__((noipa)) unsigned total(int count, const unsigned *cells)
{
    unsigned sum = 0;
#pragma offload
    for (int k = 0; k < count; k++)
        sum += scatter(scatter(scatter(scatter(scatter(cells[k] + k) + 1) + 2) + 3) + 4);
    return sum;
}

static __attribute__((noipa)) void relax(int rows, int n, int colour, unsigned *u)
{
#pragma offload
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2) /* note: threads divide this loop */
            u[i * n + j] =
                u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j];
}

int main(void)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            a[i][j] = scatter(i * COLUMNS + j);
    sweep(ROWS, COLUMNS, *a, *b);
    sweep(ROWS, COLUMNS, *b, *a);
    sweep(ROWS - 2, COLUMNS, *a, *b);
    for (int n = 33; n <= 35; n++) /* rows of about one warp */
        sweep(9000, n, *a, *b + n);
    sweep_planes(150, 11, 201, *b, *a);
    sweep_planes(700, 4, 201, *a, *b);
    printf("%u\n", total(ROWS * COLUMNS, *a));
    printf("%u\n", total(ROWS * COLUMNS, *b));
    relax(40, COLUMNS, 1, *a);
    SHOW(a), SHOW(b);
}
