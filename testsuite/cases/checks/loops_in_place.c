/* Called in place, these loops keep their iterations apart, but each reads what it has just
 * written through the other pointer.  Vectorised code must not load or store a record at once.
 * flags: -O2
 * flags: -O3 -march=x86-64-v2
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 */
#include <complex.h>

#include "../ordinary/digest.h"

enum { N = 20000 };

struct pair {
    int a, b;
};

static float reals[2 * N];
static struct pair pairs[N];
static float complex points[N];

static __attribute__((noipa)) void butterfly(float *out, const float *in, int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        out[2 * i] = in[2 * i] + in[2 * i + 1];
        out[2 * i + 1] = in[2 * i] - in[2 * i + 1];
    }
}

static __attribute__((noipa)) void mix(struct pair *out, struct pair *other, int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        out[i].a = i;
        other[i].a = 3 * i;
        other[i].b = 5 * i;
        out[i].b = 7 * i;
    }
}

static __attribute__((noipa)) void turn(float complex *out, const float complex *in, float *rest,
                                        int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        float complex before = in[i];
        out[i] = CMPLXF(1, crealf(before));
        float complex after = in[i];
        rest[i] = cimagf(after);
    }
}

static __attribute__((noipa)) void by_rows(float *out, const float *in, int rows, int n)
{
#pragma offload independent
    for (int row = 0; row < rows; row++)
#pragma offload independent
        for (int k = row * n; k < (row + 1) * n; k++) {
            out[2 * k] = in[2 * k + 1] + 1;
            out[2 * k + 1] = in[2 * k] + 2;
        }
}

int main(void)
{
    for (int k = 0; k < N; k++) {
        reals[2 * k] = (float)k, reals[2 * k + 1] = (float)(k % 7);
        points[k] = CMPLXF(k, -k);
    }
    butterfly(reals, reals, N);
    SHOW(reals);
    by_rows(reals, reals, 100, N / 100);
    SHOW(reals);
    mix(pairs, pairs, N);
    SHOW(pairs);
    turn(points, points, reals, N);
    SHOW(points), SHOW(reals);
}
