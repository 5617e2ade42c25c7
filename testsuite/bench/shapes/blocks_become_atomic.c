/* Every (j, k) inverts its own 5x5 block of a static array, and the loop bounds are globals.  The
 * size is their value. */
#include "harness.h"

enum { N = 64, B = 5, SWEEPS = 100 };
static double block[N + 1][N + 1][N + 1][B][B];
int extent[3];

#define SCALE(p, c) m[p][c] = m[p][c] * inverse
#define SUBTRACT(r, p, c) m[r][c] = m[r][c] - factor * m[p][c]
#define ROW(r, p)                \
    if (r != p) {                \
        double factor = m[r][p]; \
        m[r][p] = 0;             \
        SUBTRACT(r, p, 0);       \
        SUBTRACT(r, p, 1);       \
        SUBTRACT(r, p, 2);       \
        SUBTRACT(r, p, 3);       \
        SUBTRACT(r, p, 4);       \
    }
#define PIVOT(p)                                          \
    {                                                     \
        double inverse = 1 / m[p][p];                     \
        m[p][p] = 1;                                      \
        SCALE(p, 0);                                      \
        SCALE(p, 1);                                      \
        SCALE(p, 2);                                      \
        SCALE(p, 3);                                      \
        SCALE(p, 4);                                      \
        ROW(0, p) ROW(1, p) ROW(2, p) ROW(3, p) ROW(4, p) \
    }

static void eliminate(double m[B][B], double other[B][B])
{
    for (int r = 0; r < B; r++)
        for (int c = 0; c < B; c++)
            m[r][c] = m[r][c] - 1e-3 * other[r][c];
    PIVOT(0) PIVOT(1) PIVOT(2) PIVOT(3) PIVOT(4)
}

__attribute__((noinline)) static void sweep(void)
{
    for (int i = 1; i < extent[0]; i++) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma offload
#endif
        for (int j = 0; j < extent[1]; j++)
            for (int k = 0; k < extent[2]; k++)
                eliminate(block[i][j][k], block[i - 1][j][k]);
    }
}

int main(int argc, char **argv)
{
    extent[0] = extent[1] = extent[2] = size_from(argc, argv, N);
    double *all = (double *)block;
    long used = extent[0] * (long)(sizeof *block / sizeof(double));
    while (wants_another_run()) {
        SET_UP
        for (long e = 0; e < used; e++)
            all[e] = e % (B * B) % (B + 1) == 0 ? 1 : e % 7 * 0.01;
        start_timer();
        for (int t = 0; t < SWEEPS; t++)
            sweep();
        stop_timer();
    }
    report(checksum_of_doubles(all, used));
}
