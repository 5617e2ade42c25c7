/* Unmarked loops that only copy and fill run on the device: ghost rows and columns, the interior of
 * a grid, a cleared array and a struct.  The last loop overlaps itself, so the host runs it.
 * flags: -O2
 * flags: -O0
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and bytes_to_device <= 2 * 4 * 60 * 60
 * report: bytes_to_host <= 4 * 60 * 60 + 8 and copies_to_host <= 5
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 60 };

static struct tally {
    int hits[N * N];
} now, before;

int main(int argc, char **argv)
{
    (void)argv;
    int n = N + 1 - argc;
    float(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i][j] = v[i][j] = before.hits[i * n + j] = now.hits[i * n + j] = i * j % 7;
    for (int step = 0; step < 10; step++) {
        for (int i = 1; i < n - 1; i++) {
            u[i][0] = u[i][n - 2];
            u[i][n - 1] = u[i][1];
        }
        for (int j = n - 1; j >= 0; j--) {
            u[0][j] = u[1][j];
            u[n - 1][j] = 0;
        }
        before = now;
        for (int k = 0; k < n * n; k++)
            now.hits[k] = -1;
#pragma offload
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4 +
                          (float)(before.hits[i * n + j] % 3);
                now.hits[i * n + j] += step + j;
            }
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = v[i][j];
    }
    for (int j = 1; j < n; j++)
        u[5][j] = u[5][j - 1];
    double sum = before.hits[100] + now.hits[200];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += u[i][j] * (i + 2 * j);
    printf("%.2f\n", sum);
    return 0;
}
