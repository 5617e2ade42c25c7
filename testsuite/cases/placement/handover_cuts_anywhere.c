/* The GPU takes over where the CPU has stopped, also within a row of tiles.
 * plain: clocks/slow.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: regions[0]["gpu_iterations"] > 0
 * placed: regions[0]["cpu_iterations"] % 128 > 0
 */
#include <stdio.h>

enum { ROWS = 257, N = 64 };

static float a[ROWS][N], b[N][N], c[ROWS][N];

int main(void)
{
    long sum = 0;
    for (int i = 0; i < ROWS * N; i++)
        a[i / N][i % N] = b[i / N % N][i % N] = (float)(i % 7);
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
    for (int i = 0; i < ROWS * N; i++)
        sum += (long)c[i / N][i % N] * (i % 11);
    printf("%ld\n", sum);
    return 0;
}
