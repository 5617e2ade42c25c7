/* The clauses, where they agree with what plain gcc does, and -ffp-contract=off on the device.
 * flags: -O2 -ffp-contract=off
 */
#include <stdio.h>

enum { N = 60 };
static long grid[N][N];
static double x[N];

int main(void)
{
    long sum = 0, bins[4] = {0}, scratch[3] = {0};
    int top = -1, inexact = 0;
#pragma offload collapse(2) device(gpu)
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            grid[i][j] = i * j + 1;

#pragma offload reduction(+ : sum, bins) reduction(max : top) private(scratch) device(cpu)
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 3; k++)
            scratch[k] = grid[i][i / (k + 1)];
        sum += scratch[i % 3];
        bins[scratch[1] % 4]++;
        int rest = (int)(scratch[2] % 97);
        top = rest > top ? rest : top;
        x[i] = 1.0 / (i + 3);
    }

    /* A fused multiply-add would find that most of these products are not exactly 1. */
#pragma offload device(hybrid)
    for (int i = 0; i < N; i++)
        inexact += x[i] * (i + 3) - 1.0 != 0;
    printf("%ld %ld %ld %d %d\n", sum, bins[0], bins[1], top, inexact);
    return 0;
}
