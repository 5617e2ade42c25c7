/* 256M ints into 256 bins.  The GPU variants keep one private histogram per team, gang or block. */
#include "../harness.h"
#define N (256 << 20)
#define BINS 256
#define PARTS 2048 /* divides N */
static int *X;
static unsigned *H;

static double fill(long lo, long hi)
{
    for (long i = lo; i < hi; i++)
        X[i] = (hash(i) >> 2) + 1;
    return 0;
}

static void setup(void)
{
    X = NEW(int, N);
    H = NEW(unsigned, BINS);
    spread(N, fill);
    for (int k = 0; k < BINS; k++)
        H[k] = 0;
}

static double finish(void)
{
    double s = 0;
    for (int k = 0; k < BINS; k++)
        s += weight(k) * fabs((double)H[k] - N / BINS);
    free(X);
    free(H);
    return s;
}

static void fetch_results(void)
{
    RESULT(H, BINS);
}
