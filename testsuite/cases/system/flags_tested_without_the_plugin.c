/* A caller that is built without the plugin tests the exception flags.  A loop of integers is not
 * concerned.
 * plain: parts/tests_flags_plainly.c
 * stderr: built without the plugin tests the floating-point exception flags
 * report: gpu_iterations == 256
 */
#include <stdio.h>

enum { N = 256 };

int overflows(void (*function)(void));

static int powers[N];
static float squares[N];

static void compute(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        powers[i] = i == N - 3 ? 1 << 30 : i;
#pragma offload
    for (int i = 0; i < N; i++)
        squares[i] = 1e30F * (float)powers[i];
}

int main(void)
{
    printf("%d\n", overflows(compute));
    printf("%g\n", squares[2]);
}
