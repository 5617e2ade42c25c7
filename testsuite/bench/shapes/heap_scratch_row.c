/* One scratch row from malloc, which each (a, b) writes in full and then reads.  It has no pragma.
 * The size is the side of the cube. */
#include "harness.h"

#ifdef _OPENMP
/* Each iteration has its own row, and the loops are in the order that vectorises. */
static void mix_rows(int n, double cube[n][n][n], double mix[n][n])
{
#pragma omp parallel for collapse(2)
    for (int a = 0; a < n; a++)
        for (int b = 0; b < n; b++) {
            double row[n];
            for (int c = 0; c < n; c++)
                row[c] = 0;
            for (int d = 0; d < n; d++)
                for (int c = 0; c < n; c++)
                    row[c] += cube[a][b][d] * mix[d][c];
            for (int c = 0; c < n; c++)
                cube[a][b][c] = row[c];
        }
}
#endif

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 190);
    double(*cube)[n][n] = malloc(sizeof(double[n][n][n])), (*mix)[n] = malloc(sizeof(double[n][n]));
    double *row = malloc(n * sizeof *row);
    require(cube && mix && row, "out of memory");
    while (wants_another_run()) {
        SET_UP
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++) {
                mix[a][b] = (a + 2 * b) % 5 / (double)n;
                for (int c = 0; c < n; c++)
                    cube[a][b][c] = (a + b * c) % 7;
            }
        start_timer();
#ifdef _OPENMP
        mix_rows(n, cube, mix);
#else
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++) {
                for (int c = 0; c < n; c++) {
                    row[c] = 0;
                    for (int d = 0; d < n; d++)
                        row[c] += cube[a][b][d] * mix[d][c];
                }
                for (int c = 0; c < n; c++)
                    cube[a][b][c] = row[c];
            }
#endif
        stop_timer();
    }
    report(checksum_of_doubles((double *)cube, n * n * n));
}
