/* Independent recurrences along rows, as in ADI: few lines, each a long chain with divisions.  The
 * size is the side of the grid. */
#include "workloads.h"

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, LINES), steps = SOLVE_STEPS;
    double(*f)[n] = malloc(sizeof(double[n][n])), (*g)[n] = calloc(1, sizeof(double[n][n]));
    double(*up)[n] = calloc(1, sizeof(double[n][n])), (*rhs)[n] = calloc(1, sizeof(double[n][n]));
    require(f && g && up && rhs, "out of memory");
    while (wants_another_run()) {
        SET_UP
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++)
                f[a][b] = SOLVE_START(a, b), g[a][b] = 0;
        start_timer();
        for (int t = 0; t < steps; t++) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma offload
#endif
            for (int line = 1; line < n - 1; line++) {
                for (int s = 1; s < n - 1; s++) {
                    up[line][s] = 1 / (3 - up[line][s - 1]);
                    rhs[line][s] = (0.5 * (f[line - 1][s] + f[line + 1][s]) + rhs[line][s - 1]) /
                                   (3 - up[line][s - 1]);
                }
                for (int s = n - 2; s > 0; s--)
                    g[line][s] = up[line][s] * g[line][s + 1] + rhs[line][s];
            }
            double(*swap)[n] = f;
            f = g, g = swap;
        }
        stop_timer();
    }
    report(checksum_of_doubles((double *)f, n * n));
}
