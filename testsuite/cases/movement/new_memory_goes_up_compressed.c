/* Regions are the first to write grids, but for cells that no bounds describe.  Copies placed by
 * hand would take those cells to the device and each grid home, 2,600 KiB in all.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=equal OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=hybrid
 * report: cpu_iterations == 0 and bytes_to_device + bytes_to_host <= 1.1 * 2600 * 1024
 */
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { CELLS = 160001, SIDE = 40, ROWS = 256, COLUMNS = 300, LETTERS = 200003 };

static void around_obstacles(double *grid)
{
    for (unsigned c = 0; c < CELLS; c++)
        if (scatter(c) % 50 == 0)
            grid[c] = -0.0;
#pragma offload
    for (unsigned c = 0; c < CELLS; c++)
        if (scatter(c) % 50)
            grid[c] = c / 7.0;
    show("obstacles", grid, CELLS * sizeof *grid);
}

static void inside_a_cube(double (*cube)[SIDE][SIDE])
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            cube[i][j][0] = cube[i][0][j] = cube[0][i][j] = 1;
#pragma offload
    for (int i = 1; i < SIDE; i++)
        for (int j = 1; j < SIDE; j++)
            for (int k = 1; k < SIDE; k++)
                cube[i][j][k] = i + j - k;
    show("cube", cube, SIDE * sizeof *cube);
}

static void inside_rows(double **rows)
{
    for (int i = 0; i < ROWS; i++)
        rows[i][0] = rows[i][COLUMNS - 1] = 0.1 * i;
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            rows[i][j] = i * j;
    for (int i = 0; i < ROWS; i += 85)
        show("row", rows[i], COLUMNS * sizeof **rows);
}

/* Neither end lies on a word, and the first part is dense. */
static void between_letters(char *text)
{
    for (int k = 0; k < LETTERS; k += k < 20000 ? 1 : 101)
        text[k] = 'a';
    text[LETTERS - 1] = 'z';
#pragma offload
    for (int k = 0; k < LETTERS; k++)
        text[k] += (char)(k % 3);
    show("text", text, LETTERS);
}

int main(void)
{
    double *rows[ROWS];
    for (int i = 0; i < ROWS; i++)
        rows[i] = calloc(COLUMNS, sizeof **rows);
    around_obstacles(calloc(CELLS, sizeof(double)));
    inside_a_cube(calloc(SIDE, sizeof(double[SIDE][SIDE])));
    inside_rows(rows);
    between_letters((char *)calloc(LETTERS + 1, 1) + 1);
}
