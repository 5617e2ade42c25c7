/* Dependences that look like reductions or private variables.  The first four are scans, and the
 * others keep their order, with a warning or a line from the run.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: its iterations meet in 'best'
 * report: gpu_iterations == 4 * 200 + 20
 */
#include <stdio.h>

enum { N = 200, M = 20 };

static int a[N][M], b[N][M];
static double steps[N];

int main(void)
{
    int filled = 0, running = 0, previous = 0, held = 0, rounded = 0, first = -1, best[M] = {0};
    unsigned digest = 0;
    for (int i = 0; i < N * M; i++)
        a[i / M][i % M] = i * 7919 % 23;
    for (int i = 0; i < N; i++)
        steps[i] = a[i][3] / 7.0 - 1.5;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (a[i][0] > 15)
            filled = a[i][1];
        b[i][0] = filled;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (a[i][0] > 15)
            held = a[i][1];
        if (a[i][2] > 5)
            b[i][1] = held * 2;
    }
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 2; j < M; j++)
            b[i][j] = running += a[i][j];
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            b[i][j] ^= previous;
            previous = a[i][j];
        }
#pragma offload
    for (int i = 0; i < N; i++)
        rounded += steps[i]; /* warning: depends on the order */
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            best[j] = best[j] / 2 + a[i][j]; /* the loops change places */
#pragma offload
    for (int i = 0; i < N; i++)
        if (a[i][4] == 3 && first < 9) /* warning: may read the value of 'first' */
            first = i;
#pragma offload
    for (int i = 0; i < N; i++)
        if (a[i][5] > best[a[i][6] % 7]) {
            best[a[i][6] % 7] = a[i][5];
            best[a[i][7] % 7 + 1]--;
        }
    for (int i = 0; i < N * M; i++)
        digest = digest * 31 + b[i / M][i % M];
    printf("%u %d %d %d\n", digest, first, rounded, best[7]);
    return 0;
}
