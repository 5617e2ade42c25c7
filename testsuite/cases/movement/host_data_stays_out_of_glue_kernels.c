/* A loop between regions has its data from a region once.  From then on only the host wants it.
 * run: OFFLOAD_DEVICE=gpu
 * report: waits <= 20
 */
#include <stdio.h>

enum { N = 2048, STEPS = 200 };

static double grid[N], first[N], own[N];

static void bump(int n, double *cells)
{
    for (int i = 0; i < n; i++)
        cells[i] = cells[i] / 2 + 1;
}

int main(void)
{
    double sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        first[i] = i;
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            grid[i] += step;
        bump(N / 2, first);
        bump(N / 2, own);
        sum += first[step] + own[step];
    }
    printf("%.3f %.1f\n", sum, grid[7]);
    return 0;
}
