/* A helper in another file tests the exception flags.  A loop of integers is not concerned.
 * with: parts/tests_flags.c
 * stderr: a function that may be called after it reads the floating-point exception flags
 * report: gpu_iterations == 256
 */
#include <stdio.h>

enum { N = 256 };

int has_overflowed(void);

static int powers[N];
static float squares[N];

int main(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        powers[i] = i == N - 3 ? 1 << 30 : i;
    printf("%d\n", has_overflowed());
#pragma offload
    for (int i = 0; i < N; i++)
        squares[i] = 1e30F * (float)powers[i];
    printf("%d %g\n", has_overflowed(), squares[2]);
}
