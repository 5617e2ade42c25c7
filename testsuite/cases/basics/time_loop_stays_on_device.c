/* Arrays go up once and come back once, past pointer swaps, printf and a clock.
 * flags: -O2
 * flags: -O0 -g
 * report: cpu_iterations == 0 and runs == 20
 * report: bytes_to_device <= 2 * 8 * 5000 and bytes_to_host <= 8 * 5000 + 20 * 8
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double step(const double *from, double *to, int n)
{
    double change = 0;
#pragma offload
    for (int i = 1; i < n - 1; i++) {
        to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
        change = fmax(change, fabs(to[i] - from[i]));
    }
    return change;
}

int main(void)
{
    int n = 5000;
    double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v), sum = 0;
    for (int i = 0; i < n; i++)
        u[i] = v[i] = i % 17;
    for (int t = 0; t < 20; t++) {
        printf("%.6f %d\n", step(u, v, n), clock() >= 0);
        double *swap = u;
        u = v;
        v = swap;
    }
    for (int i = 0; i < n; i++)
        sum += u[i] * i;
    printf("%.6f\n", sum);
    free(u);
    free(v);
    return 0;
}
