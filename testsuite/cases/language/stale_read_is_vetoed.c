/* A search that finds nothing leaves an earlier iteration's answer, so that run is undone.  The
 * sums that it had begun to change are restored, on the device too.
 * stderr: runs in order on the host: an iteration reads the value of 'at' that an earlier one wrote
 * report: gpu_iterations == 2 * 3000 and cpu_iterations == 3000
 */
#include <stdio.h>

enum { N = 3000, WIDTH = 8 };
static int a[N][WIDTH], found[N];

static void search(void)
{
    int at = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < WIDTH; j++)
            if (a[i][j])
                at = j;
        found[i] += at;
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i][i * 5 % WIDTH] = 1;
    search();
    a[N / 2][N / 2 * 5 % WIDTH] = 0;
    search();
    a[N / 2][3] = 1;
    search();
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + found[i];
    printf("%u\n", hash);
    return 0;
}
