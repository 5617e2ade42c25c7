/* Loops that every thread repeats around short worksharing loops become one region, outside a team.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp -fplugin-arg-offload-auto
 * report: 0 < sum(row['launches'] for row in regions) <= 8
 */
#include <omp.h>

#include "../ordinary/digest.h"

enum { SIDE = 21 };
static int speed[SIDE][SIDE][SIDE], bands[3][SIDE][SIDE][SIDE], line[SIDE], n;

static void set_bands(void)
{
    for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++) {
#pragma omp for
            for (int i = 0; i < n; i++)
                line[i] = speed[i][j][k] * 3;
#pragma omp for
            for (int i = 1; i < n - 1; i++) {
                bands[0][i][j][k] += line[i - 1];
                bands[1][i][j][k] += line[i];
                bands[2][i][j][k] += line[i + 1];
            }
        }
}

int main(int argc, char **argv)
{
    (void)argv;
    n = SIDE + 1 - argc;
    for (int k = 0; k < SIDE * SIDE * SIDE; k++)
        speed[k / SIDE / SIDE][k / SIDE % SIDE][k % SIDE] = (int)(scatter(k) % 99);
#pragma omp parallel
    set_bands();
    SHOW(bands), SHOW(line);
    /* This team stays, and each of its threads reaches the loops. */
    int numbers[3] = {0};
    n = 3;
#pragma omp parallel num_threads(3)
    {
        numbers[omp_get_thread_num()] = 1;
        set_bands();
    }
    SHOW(bands), SHOW(numbers);
}
