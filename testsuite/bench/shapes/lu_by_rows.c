/* LU factorisation row by row, with no pragma.  The size is the side of the matrix. */
#include "harness.h"

#ifdef _OPENMP
/* The right-looking form.  Rows are dealt in turn from row 0, so each stays in one core's cache. */
static void factor(int n, double m[n][n])
{
#pragma omp parallel
    for (int s = 0; s < n; s++) {
#pragma omp for schedule(static, 1)
        for (int row = 0; row < n; row++)
            if (row > s) {
                double multiple = m[row][s] /= m[s][s];
#pragma omp simd
                for (int col = s + 1; col < n; col++)
                    m[row][col] -= multiple * m[s][col];
            }
    }
}
#else
static void factor(int n, double m[n][n])
{
    for (int row = 0; row < n; row++) {
        for (int col = 0; col < row; col++) {
            for (int s = 0; s < col; s++)
                m[row][col] -= m[row][s] * m[s][col];
            m[row][col] /= m[col][col];
        }
        for (int col = row; col < n; col++)
            for (int s = 0; s < row; s++)
                m[row][col] -= m[row][s] * m[s][col];
    }
}
#endif

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, 1250);
    double(*m)[n] = malloc(sizeof(double[n][n]));
    require(m != NULL, "out of memory");
    while (wants_another_run()) {
        /* The diagonal dominates, so no pivoting is needed. */
        SET_UP
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++)
                m[a][b] = (a * 7 + b * 3) % 11 / 11.0 + (a == b) * n;
        start_timer();
        factor(n, m);
        stop_timer();
    }
    report(checksum_of_doubles((double *)m, n * n));
}
