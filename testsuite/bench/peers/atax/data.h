/* y = A^T (A x).  GPU peers: rows, then columns.  Host and offload: the fused PolyBench shape. */
#include "../harness.h"
#define N 12000
#define NN ((long)N * N)
static double *A, *X, *Y, *Tmp;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++)
        A[i] = rnd(i) - 0.4;
    return 0;
}

static void setup(void)
{
    A = NEW(double, NN);
    X = NEW(double, N);
    Y = NEW(double, N);
    Tmp = NEW(double, N);
    spread(NN, fill);
    for (int i = 0; i < N; i++) {
        X[i] = rnd(NN + i);
        Y[i] = Tmp[i] = -1;
    }
}

static double finish(void)
{
    double s = 0;
    for (int i = 0; i < N; i++)
        s += weight(i) * Y[i];
    free(A);
    free(X);
    free(Y);
    free(Tmp);
    return s;
}

static void fetch_results(void)
{
    RESULT(Y, N);
}
