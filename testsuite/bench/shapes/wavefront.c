/* A five-point relaxation in place, with no pragma.  It is parallel only along anti-diagonals.  The
 * size is the side of the grid. */
#include "workloads.h"

int first = 1, last;

#ifdef _OPENMP
/* Rows this short let a core overlap the chains of several. */
enum { TILE = 32 };

static void relax_tile(int n, double u[n][n], int top, int left)
{
    for (int a = top; a < top + TILE && a <= last; a++)
        for (int b = left; b < left + TILE && b <= last; b++)
            u[a][b] = 0.25 * (u[a - 1][b] + u[a][b - 1] + u[a + 1][b] + u[a][b + 1]);
}

/* Tile (i, j) takes step t in wave i + j + 2t, so the steps overlap too. */
static void relax_in_waves(int n, double u[n][n], int steps)
{
    int tiles = (last - first) / TILE + 1;
#pragma omp parallel
    for (int wave = 0; wave < 2 * (tiles + steps) - 3; wave++) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < tiles; i++)
            for (int t = 0; t < steps; t++) {
                int j = wave - i - 2 * t;
                if (j >= 0 && j < tiles)
                    relax_tile(n, u, first + i * TILE, first + j * TILE);
            }
    }
}
#endif

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, WAVE_SIDE), steps = WAVE_STEPS;
    double(*u)[n] = malloc(sizeof(double[n][n]));
    require(u != NULL, "out of memory");
    last = n - 2;
    while (wants_another_run()) {
        SET_UP
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++)
                u[a][b] = WAVE_START(a, b);
        start_timer();
#ifdef _OPENMP
        relax_in_waves(n, u, steps);
#else
        for (int t = 0; t < steps; t++) {
            for (int a = first; a <= last; a++)
                for (int b = first; b <= last; b++)
                    u[a][b] = 0.25 * (u[a - 1][b] + u[a][b - 1] + u[a + 1][b] + u[a][b + 1]);
        }
#endif
        stop_timer();
    }
    report(checksum_of_doubles((double *)u, n * n));
}
