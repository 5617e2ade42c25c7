/* Conjugate gradients on a 27-point stencil in CSR form, 100 iterations, from x = 0. */
#include "../harness.h"
#define G 128
#define N (G * G * G)
#define NNZ ((3 * G - 2) * (3 * G - 2) * (3 * G - 2))
#define ITERS 100
static int *Row, *Col;
static double *Val, *Rhs, *X, *R, *P, *Q;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++) {
        int x = i % G, y = i / G % G, z = i / G / G, k = Row[i];
        for (int c = z - 1; c <= z + 1; c++)
            for (int b = y - 1; b <= y + 1; b++)
                for (int a = x - 1; a <= x + 1; a++)
                    if (a >= 0 && a < G && b >= 0 && b < G && c >= 0 && c < G) {
                        Col[k] = (c * G + b) * G + a;
                        Val[k] = Col[k] == i ? 26 : -1;
                        k++;
                    }
        Rhs[i] = rnd(i);
        X[i] = R[i] = P[i] = Q[i] = -1;
    }
    return 0;
}

static double check(long lo, long hi)
{
    double s = 0;
    for (long i = lo; i < hi; i++)
        s += weight(i) * X[i];
    return s;
}

static int width(int x)
{
    return 3 - (x == 0) - (x == G - 1);
}

static void setup(void)
{
    Row = NEW(int, N + 1);
    Col = NEW(int, NNZ);
    Val = NEW(double, NNZ);
    Rhs = NEW(double, N);
    X = NEW(double, N);
    R = NEW(double, N);
    P = NEW(double, N);
    Q = NEW(double, N);
    Row[0] = 0;
    for (int i = 0; i < N; i++)
        Row[i + 1] = Row[i] + width(i % G) * width(i / G % G) * width(i / G / G);
    spread(N, fill);
}

static double finish(void)
{
    double s = spread(N, check);
    free(Row);
    free(Col);
    free(Val);
    free(Rhs);
    free(X);
    free(R);
    free(P);
    free(Q);
    return s;
}

static void fetch_results(void)
{
    RESULT(X, N);
}
