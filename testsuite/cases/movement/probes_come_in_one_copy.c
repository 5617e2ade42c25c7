/* Scattered cells that the host reads after every step move alone, and soon in one copy.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and bytes_to_host <= 40 * 10 * 8
 * report: copies_to_host <= 4 * 10 + 36 and copies_to_device <= 40 + 2
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 6000, STEPS = 40 };

int main(void)
{
    static const int sensors[] = {4100, 17, 2900, 5555, 800, 1500, 3700};
    double *u = malloc(N * sizeof *u), *v = malloc(N * sizeof *v);
    for (int i = 0; i < N; i++)
        u[i] = i % 13;
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            v[i] = u[i] / 2 + i % 5;
        double *swap = u, sum = v[N / 2] + v[N - 1] + v[0];
        u = v;
        v = swap;
        for (int k = 0; k < 7; k++)
            sum += u[sensors[k]];
        u[100] = u[2000] = u[5000] = sum / 20;
        printf("%.6f\n", sum);
    }
    return 0;
}
