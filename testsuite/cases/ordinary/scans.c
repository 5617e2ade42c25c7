/* Scans through a scalar, in each algebra.  They span several tiles, and end in the middle of one.
 * flags: -O2
 */
#include <math.h>

#include "digest.h"

enum { N = 9001 };
static int x[N], out[N];
static long wide[N];
static float reals[N], peaks[N];
static short levels[N];

struct account {
    long balance;
};

static void sums(struct account *account)
{
    int sum = 7, twice = 0;
    unsigned char parity = 1;
#pragma offload
    for (int i = 0; i < N; i++) {
        out[i] = sum -= x[i] % 100;
        twice += sum % 8; /* a scan of a scan */
        parity ^= x[i];
        wide[i] = twice + parity;
    }
    printf("%d %d %d\n", sum, twice, parity);
    SHOW(out), SHOW(wide);
#pragma offload
    for (int i = N - 1; i >= 0; i--) {
        for (int k = 0; k < x[i] % 4; k++)
            account->balance += k;
        out[i] = (int)account->balance;
    }
    printf("%ld\n", account->balance);
    SHOW(out);
}

static void segments(void)
{
    int run = 3, last = -1, before = 0;
    long total = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (x[i] % 700 == 0)
            run = 0;
        run += x[i] & 3;
        if (x[i] % 5000 == 1)
            last = i;
        out[i] = run + last + before;
        total += out[i];
        before = x[i];
    }
    printf("%d %d %ld\n", run, last, total);
    SHOW(out);
}

static void extrema(void)
{
    short highest = -5;
    float peak = -1, low = 1e9F;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (levels[i] > highest)
            highest = levels[i];
        peak = peak > reals[i] ? peak : reals[i];
        low = fminf(low, reals[i] - (float)i);
        out[i] = highest;
        peaks[i] = peak - low;
    }
    SHOW(out), SHOW(peaks);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = (int)scatter(i);
        levels[i] = (short)(x[i] % 999 + i - 3000);
        reals[i] = (float)(x[i] % 64 + i / 8);
    }
    sums(&(struct account){5});
    segments();
    extrema();
}
