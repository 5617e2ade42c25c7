/* Whichever side makes an assignment between regions, the program sees the same: errno, the bits of
 * a NaN, the rounding mode, and values that other statements use too.
 * flags: -O2
 * flags: -O3 -march=native
 * flags: -O2 -mfpmath=387
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <xmmintrin.h>

#include "../ordinary/digest.h"

enum { N = 512, STEPS = 6 };

static double x[N], y[N];
static float z[N];

/* It negates by the bits, since a GPU's own negation need not keep a NaN's. */
static __attribute__((noipa)) void touch_all(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        ((unsigned char *)&x[i])[sizeof *x - 1] ^= 0x80;
        ((unsigned char *)&z[i])[sizeof *z - 1] ^= 0x80;
    }
}

static __attribute__((noipa)) void assign(double *a, const double *same, double *variable)
{
    for (int step = 0; step < STEPS; step++) {
        touch_all();
        z[step + 1] = z[0];
        z[step + 20] = -z[0];
        z[step + 30] = z[0] + 1;
        a[1] = a[2] * a[3] + a[4];
        a[2] = same[1] / 3;
        y[step] = y[N - 1] + a[2];
        y[N - 1] = y[step] - 1;
        *variable = a[5] / 7;
        touch_all();
        a[300 + step] += pow(*variable, 2);
        a[310 + step] = a[320] / 3 - a[321];
        z[step + 40] = (z[step + 40] - z[step + 40]) / (z[step + 50] - z[step + 50]);
        touch_all();
        double old = a[6];
        a[6] = a[7] / 3;
        a[7] = old / 5;
        touch_all();
        for (int k = 0; k < 40; k++) {
            a[k + 9] = a[k + 8] / 3;
            if (k == step)
                touch_all();
        }
    }
}

static __attribute__((noipa)) void take_roots(double *a, const int *error)
{
    for (int step = 0; step < STEPS; step++) {
        errno = step % 3 ? 0 : ERANGE;
        touch_all();
        a[100 + step] = sqrt(a[100 + step]);
        printf("%d ", errno);
        errno = 0;
        touch_all();
        double root = sqrt(a[110 + step]);
        int seen = *error;
        a[110 + step] = root;
        printf("%d ", seen);
    }
}

static __attribute__((noipa)) void round_up(double *a)
{
    for (int step = 0; step < STEPS; step++) {
        touch_all();
        _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
        a[200 + step] /= 3;
        _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    }
}

int main(void)
{
    double variable = 0;
    for (int i = 0; i < N; i++)
        x[i] = z[i] = 1.0F / (float)(i + 3);
    memcpy(z, &(unsigned){0x7f812345}, sizeof *z); /* a signalling NaN */
    assign(x, x, &variable);
    x[110] = -1, x[111] = 1;
    take_roots(x, &errno);
    round_up(x);
    SHOW(x), SHOW(y), SHOW(z);
    printf("%a\n", variable);
}
