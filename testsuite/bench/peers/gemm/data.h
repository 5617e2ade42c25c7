/* C = A B, naive i, j, k.  On CPUs that would outlast the time limit, so -DSAMPLE computes
   1/64 of the rows, and the runner multiplies the time by 64. */
#define N 4096
#ifdef SAMPLE
#define ROWS (N / 64)
#else
#define ROWS N
#endif
#include "../harness.h"
#define NN (N * N)
static double *A, *B, *C;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++) {
        A[i] = rnd(2 * i) - 0.4;
        B[i] = rnd(2 * i + 1) - 0.4;
        C[i] = -1;
    }
    return 0;
}

static double check(long lo, long hi)
{
    double s = 0;
    for (long i = lo; i < hi; i++)
        s += weight(i) * C[i];
    return s;
}

static void setup(void)
{
    A = NEW(double, NN);
    B = NEW(double, NN);
    C = NEW(double, NN);
    spread(NN, fill);
}

static double finish(void)
{
    double s = spread(ROWS * N, check);
    free(A);
    free(B);
    free(C);
    return s;
}

static void fetch_results(void)
{
    RESULT(C, NN);
}
