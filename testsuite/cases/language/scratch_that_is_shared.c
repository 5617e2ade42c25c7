/* What looks like scratch space behind a pointer may carry values between iterations, or overlap.
 * stderr: runs in order on the host
 * report: gpu_iterations == 0
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 300, WIDTH = 4 };

static void run(int *work, const int *picks, int *out, int width)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < width; k++)
            work[k] = i + k;
        out[i] = work[picks[i]];
    }
}

int main(void)
{
    int *picks = calloc(N, sizeof *picks), *out = calloc(N + 4096, sizeof *out);
    run(out + 10, picks, out, WIDTH);
    printf("%d %d\n", out[11], out[20]);
    picks[7] = WIDTH;
    picks[9] = 3000;
    out[N + WIDTH] = 55;
    run(out + N, picks, out, WIDTH);
    printf("%d %d %d\n", out[7], out[9], out[N + 1]);
}
