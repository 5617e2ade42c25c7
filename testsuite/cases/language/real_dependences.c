/* Dependences that look like idioms keep their order, with a warning or a line from the run.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: its iterations meet in 'best'
 * report: gpu_iterations == 20
 */
#include <stdio.h>

enum { N = 200, M = 20 };

static int a[N][M], b[N][M];

int main(void)
{
    int filled = 0, running = 0, previous = 0, held = 0, rounded = 0, first = -1, best[M] = {0};
    unsigned digest = 0;
    for (int i = 0; i < N * M; i++)
        a[i / M][i % M] = i * 7919 % 23;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (a[i][0] > 15)
            filled = a[i][1];
        b[i][0] = filled; /* warning: may read the value of 'filled' */
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (a[i][0] > 15)
            held = a[i][1];
        if (a[i][2] > 5)
            b[i][1] = held * 2; /* warning: may read the value of 'held' */
    }
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 2; j < M; j++)
            b[i][j] = running += a[i][j]; /* warning: may read the value of 'running' */
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            b[i][j] ^= previous; /* warning: may read the value of 'previous' */
            previous = a[i][j];
        }
#pragma offload
    for (int i = 0; i < N; i++)
        rounded += a[i][3] / 7.0 - 1.5; /* warning: depends on the order */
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
            b[0][a[i][6] % 7] = i;
        }
    for (int i = 0; i < N * M; i++)
        digest = digest * 31 + b[i / M][i % M];
    printf("%u %d %d %d\n", digest, first, rounded, best[7]);
    return 0;
}
