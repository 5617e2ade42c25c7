/* While a trap is unmasked, a loop that divides by zero raises SIGFPE, and the runtime raises none.
 * stderr: the program traps floating-point exceptions
 * report: gpu_iterations == 2 * 256
 */
#define _GNU_SOURCE
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

enum { N = 256 };

static int divisors[N];
static double quotients[N];
static sigjmp_buf way_out;

static void jump(int number)
{
    siglongjmp(way_out, number);
}

static __attribute__((noinline)) void divide(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        quotients[i] = 1.0 / divisors[i];
}

int main(void)
{
    signal(SIGFPE, jump);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_INEXACT);
#pragma offload
    for (int i = 0; i < N; i++)
        divisors[i] = i != 200;
    if (sigsetjmp(way_out, 1))
        puts("trapped");
    else
        divide();
    fedisableexcept(FE_ALL_EXCEPT);
    divide();
    printf("%g\n", quotients[200]);
}
