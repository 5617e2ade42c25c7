/* lgamma leaves a sign in signgam.  A loop without it is not concerned.
 * stderr: the program uses 'signgam'
 * report: gpu_iterations == 256
 */
#include <math.h>
#include <stdio.h>

enum { N = 256 };

static double x[N], y[N];

int main(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = N - 1.5 - i;
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = lgamma(x[i]);
    printf("%d %.4f\n", signgam, y[N - 1]);
}
