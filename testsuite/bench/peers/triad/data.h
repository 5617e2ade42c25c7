/* One pass over three arrays of 512 MiB. */
#include "../harness.h"
#define N (64L << 20)
static double *A, *B, *C;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++) {
        A[i] = -1;
        B[i] = rnd(2 * i);
        C[i] = rnd(2 * i + 1);
    }
    return 0;
}

static double check(long lo, long hi)
{
    double s = 0;
    for (long i = lo; i < hi; i++)
        s += weight(i) * A[i];
    return s;
}

static void setup(void)
{
    A = NEW(double, N);
    B = NEW(double, N);
    C = NEW(double, N);
    spread(N, fill);
}

static double finish(void)
{
    double s = spread(N, check);
    free(A);
    free(B);
    free(C);
    return s;
}

static void fetch_results(void)
{
    RESULT(A, N);
}
