/* An inspector runs once for as long as the indices stay as they are.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and regions[0]["launches"] == 11
 */
#include <stdio.h>

enum { N = 5003 };
static int place[N];
static double level[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        place[i] = i * 17 % N;
    for (int run = 0; run < 10; run++) {
#pragma offload
        for (int i = 0; i < N; i++)
            level[place[i]] = level[place[i]] * 0.5 + i + run;
    }
    printf("%g %g\n", level[17], level[N - 1]);
    return 0;
}
