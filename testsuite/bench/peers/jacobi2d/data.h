/* Five-point Jacobi with a pointer swap. */
#define STEPS 500 /* even: the result ends in A */
#include "../harness.h"
#define N 4096
#define NN (N * N)
static double *A, *B;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++)
        A[i] = B[i] = rnd(i);
    return 0;
}

static double check(long lo, long hi)
{
    double s = 0;
    for (long i = lo; i < hi; i++)
        s += weight(i) * (A[i] - 0.5) * (A[i] - 0.5);
    return s;
}

static void setup(void)
{
    A = NEW(double, NN);
    B = NEW(double, NN);
    spread(NN, fill);
}

static double finish(void)
{
    double s = spread(NN, check);
    free(A);
    free(B);
    return s;
}

#define STENCIL(a, c) (0.2 * (a[c] + a[(c)-1] + a[(c) + 1] + a[(c)-N] + a[(c) + N]))

static void fetch_results(void)
{
    RESULT(A, NN);
}
