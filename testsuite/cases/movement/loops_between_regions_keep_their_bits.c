/* Whichever side runs a loop between regions, the program sees the same: products that are fused or
 * not, sums in their order, the bits of a NaN, errno, subnormal numbers, overlapping arrays, early
 * exits and values that outlive the loop.
 * flags: -O2
 * flags: -O2 -march=native
 * flags: -O3 -march=native
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_VERIFY=1
 */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <xmmintrin.h>

#include "../ordinary/digest.h"

enum { N = 1024, STEPS = 3 };

static double x[N];
static float z[N];

static __attribute__((noipa)) void touch_all(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        ((unsigned char *)&x[i])[sizeof *x - 1] ^= 0x80;
        ((unsigned char *)&z[i])[sizeof *z - 1] ^= 0x80;
    }
}

static __attribute__((noipa)) void compute(int n, double *to, const double *from)
{
    for (int step = 0; step < STEPS; step++) {
        double speed = -281.0 - n * step;
        touch_all();
        for (int i = 0; i < n; i++)
            to[i] = from[i] * from[i + 1] + from[i + 2];
        touch_all();
        for (int i = 0; i < n; i++) {
            x[200 + i] += speed * 0.1;
            z[500 + i] = z[550 + i] - 2 * z[600 + i];
        }
        touch_all();
        for (int i = 0; i < n; i++)
            x[500] += x[510 + i] / 3;
        touch_all();
        for (int i = 0; i < n; i++) {
            z[100 + 8 * step + i % 8] = -z[i % 8];
            x[600 + i] = fabs(z[i % 8]);
            z[200 + i] = (float)(x[700 + i] - x[700 + i]) / (z[300 + i] - z[300 + i]);
        }
        touch_all();
        for (int i = 0; i < n; i++) {
            if (z[400 + i] > 40.5f)
                break;
            z[400 + i] /= 3;
        }
        touch_all();
        for (int i = 0; i < n; i++)
            x[800 + i] = sin(x[800 + i]);
        touch_all();
        int last = 0;
        for (; last < n && x[900 + last] > -131; last++)
            x[900 + last] *= 1.01;
        z[step + 900] = (float)last;
    }
}

static __attribute__((noipa)) void take_roots(int n)
{
    for (int step = 0; step < 2; step++) {
        touch_all();
        for (int i = 0; i < n; i++)
            x[950 + 20 * step + i] = sqrt(x[950 + 20 * step + i]);
    }
}

static void fill(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i / 7.0;
        z[i] = (float)i / 10;
    }
    uint32_t nans[] = {0x7fc01234, 0xffc00001};
    memcpy(z, nans, sizeof nans);
}

static void show_and_fill(void)
{
    SHOW(x);
    SHOW(z);
    fill();
}

int main(void)
{
    fill();
    compute(12, x, x + 100);
    show_and_fill();
    compute(12, x + 1, x);
    show_and_fill();
    errno = 0;
    take_roots(12);
    printf("%d\n", errno == EDOM);
    show_and_fill();
    for (int i = 0; i < N; i++)
        x[i] *= 1e-160;
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    compute(12, x, x + 100);
    show_and_fill();
    return 0;
}
