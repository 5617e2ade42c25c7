/* The program reads errno and the exception flags after loops: in the same function, in a caller,
 * and in a helper.  Reads that are about something else leave the loops on the GPU.
 * flags: -O2
 * flags: -O0
 * stderr: runs in order on the host: a caller reads 'errno'
 * report: gpu_iterations == 4 * 256
 */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 256 };

double x[N], y[N];
static int counts[N];

static void die(const char *what)
{
    perror(what);
    exit(1);
}

static __attribute__((noinline)) void take_logarithms(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = log(x[i]);
}

static int has_range_error(void)
{
    return errno == ERANGE;
}

static void read_here(void)
{
    errno = 0;
#pragma offload
    for (int i = 0; i < N; i++) /* warning: line .* reads .errno. */
        y[i] = sqrt(x[i]);
    printf("%d\n", errno);

    errno = 0;
#pragma offload
    for (int i = 0; i < N; i++) /* warning: line .* reads .errno. */
        y[i] = exp(10 * x[i]);
    printf("%d\n", has_range_error());

    feclearexcept(FE_ALL_EXCEPT);
#pragma offload
    for (int i = 0; i < N; i++) /* warning: reads the floating-point exception flags */
        y[i] = 1 / (x[i] - 8);
    printf("%d\n", !!fetestexcept(FE_DIVBYZERO));
}

static void read_in_caller(void)
{
    errno = 0;
    take_logarithms();
    printf("%d\n", errno == EDOM);
}

static void read_something_else(void)
{
    take_logarithms();
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = sqrt(fabs(x[i]));
    FILE *file = fopen("/dev/null", "w");
    if (!file)
        die("/dev/null");
    if (fclose(file) != 0)
        perror("fclose");

    errno = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = fabs(x[i]) + 1;
    printf("%d\n", errno);

    feclearexcept(FE_ALL_EXCEPT);
#pragma offload
    for (int i = 0; i < N; i++)
        counts[i] = i;
    printf("%d %d\n", counts[9], fetestexcept(FE_ALL_EXCEPT));
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = i + 1;
    x[N - 5] = -1;
    read_here();
    read_in_caller();
    read_something_else();
}
