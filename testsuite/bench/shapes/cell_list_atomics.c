/* Forces over a cell list.  Slot `mine` belongs to one cell, so its updates need not be atomic. The
 * size is the number of cells. */
#include "workloads.h"

__attribute__((noinline)) void forces(int cells, const int *count, const double (*at)[3],
                                      double (*force)[3])
{
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma offload
#endif
    for (int c = 0; c < cells; c++)
        for (int n = 0; n < 27; n++) {
            int other = (c + n) % cells;
            for (int mine = c * ROOM; mine < c * ROOM + count[c]; mine++)
                for (int his = other * ROOM; his < other * ROOM + count[other]; his++) {
                    double d[3], r2 = 0;
                    for (int m = 0; m < 3; m++)
                        d[m] = at[mine][m] - at[his][m], r2 += d[m] * d[m];
                    if (r2 < 30)
                        for (int m = 0; m < 3; m++)
                            force[mine][m] += d[m] * r2;
                }
        }
}

int main(int argc, char **argv)
{
    int cells = size_from(argc, argv, CELLS), *count = malloc(cells * sizeof *count);
    double(*at)[3] = calloc(cells * ROOM, sizeof *at),
    (*force)[3] = calloc(cells * ROOM, sizeof *force);
    require(count && at && force, "out of memory");
    for (int c = 0; c < cells; c++)
        count[c] = PARTICLES_IN(c);
    while (wants_another_run()) {
        SET_UP
        for (int i = 0; i < cells * ROOM; i++)
            for (int m = 0; m < 3; m++)
                at[i][m] = COORDINATE(i, m), force[i][m] = 0;
        start_timer();
        forces(cells, count, at, force);
        stop_timer();
    }
    report(checksum_of_doubles((double *)force, cells * ROOM * 3));
}
