/* 2D FDTD (TMz): a pulse in a metal box that holds a dielectric slab.
 * Exercises: global static 2D arrays that start as zeros, a global loop bound,
 * a global reduction variable, and a host that writes one source cell and reads
 * one probe cell in every step.
 *
 * Hand-placed copies would move 1475208 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.5 * 1475208
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef NMAX
#define NMAX 192
#endif

static double ez[NMAX][NMAX], hx[NMAX][NMAX], hy[NMAX][NMAX];
static double eps[NMAX][NMAX];
static const double courant = 0.7;
int n;
double energy;

static void update_h(void)
{
    int i, j;
#pragma offload /* omp parallel for private(j) */
    for (i = 0; i < n - 1; i++)
        for (j = 0; j < n - 1; j++) {
            hx[i][j] -= courant * (ez[i][j + 1] - ez[i][j]);
            hy[i][j] += courant * (ez[i + 1][j] - ez[i][j]);
        }
}

static void update_e(void)
{
    int i, j;
#pragma offload /* omp parallel for private(j) */
    for (i = 1; i < n - 1; i++)
        for (j = 1; j < n - 1; j++)
            ez[i][j] += courant / eps[i][j] * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
}

static void measure(void)
{
    energy = 0.0;
#pragma offload /* omp parallel for reduction(+: energy) */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            energy +=
                0.5 * (eps[i][j] * ez[i][j] * ez[i][j] + hx[i][j] * hx[i][j] + hy[i][j] * hy[i][j]);
}

int main(int argc, char **argv)
{
    n = argc > 1 ? atoi(argv[1]) : NMAX;
    int steps = argc > 2 ? atoi(argv[2]) : 39;
    if (n < 16 || n > NMAX || steps < 1) {
        fprintf(stderr, "usage: %s [16 <= n <= %d] [steps >= 1]; -DNMAX= raises the limit\n",
                argv[0], NMAX);
        return 2;
    }
    int si = n / 2, sj = n / 2, pi = si + 5, pj = sj + 2;
    double *trace = malloc(steps * sizeof *trace);

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            eps[i][j] = i > si + 2 && i < si + 10 ? 2.25 : 1.0;

    for (int t = 0; t < steps; t++) {
        update_h();
        update_e();
        ez[si][sj] = exp(-(t - 12.0) * (t - 12.0) / 25.0);
        trace[t] = ez[pi][pj];
        if (t % 13 == 12) {
            measure();
            printf("step %d probe %.9e energy %.9e\n", t + 1, trace[t], energy);
        }
    }

    int peak = 0;
    double exposure = 0.0, absorbed = 0.0;
    for (int t = 0; t < steps; t++) {
        exposure += trace[t] * trace[t];
        if (fabs(trace[t]) > fabs(trace[peak]))
            peak = t;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            absorbed += eps[i][j] * fabs(ez[i][j]);
    printf("probe peaks at step %d exposure %.9e\n", peak + 1, exposure);
    printf("sum of |D| %.9e\n", absorbed);
    free(trace);
    return 0;
}
