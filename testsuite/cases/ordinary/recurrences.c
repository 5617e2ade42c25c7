/* Linear recurrences, with and without a modulus, and scans through the element before.
 */
#include <stdint.h>

#include "digest.h"

enum { N = 5003 };
static unsigned x[N], out[N];
static unsigned char text[N];
static double signal[N], smooth[N];
static uint64_t state48 = 0x1234abcd330e;

static double next_real(void)
{
    state48 = (state48 * 0x5deece66d + 11) & 0xffffffffffff;
    return (double)state48 / 0x1p48;
}

static void generators(unsigned seed)
{
    unsigned masked = seed, lehmer = seed, shifted = 5381;
    int rolling = 0, below = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (i % 3 == 2)
            masked = (masked * 1103515245 + 12345) & 0x7fffffff;
        out[i] = masked ^ lehmer;
        lehmer = (uint64_t)lehmer * 48271 % 2147483647;
    }
    printf("%u %u\n", masked, lehmer);
    SHOW(out);
#pragma offload
    for (int i = 0; i < N; i++) {
        shifted = (shifted << 5) + shifted + text[i];
        rolling = (int)((rolling * 257L + text[i]) % 1000003);
    }
#pragma offload
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 3; k++)
            below += next_real() < 0.25;
    printf("%u %d %d %lu\n", shifted, rolling, below, (unsigned long)state48);
}

static void filter(double *to, const double *from, int n)
{
    double mean = 0;
#pragma offload
    for (int i = 0; i < n; i++) {
        mean += (from[i] - mean) / (i + 1);
        to[i] = mean;
    }
#pragma offload
    for (int i = 1; i < n; i++)
        to[i] = 0.75 * to[i - 1] + 0.25 * to[i];
    printf("%.6e %.6e %.6e\n", mean, to[n / 2], to[n - 1]);
}

static void through_elements(unsigned *sums, const unsigned *terms, int n)
{
#pragma offload
    for (int i = 0; i < n - 1; i++)
        sums[i + 1] = sums[i] + terms[i];
    SHOW(out);
#pragma offload
    for (int i = 0; i < n; i++)
        if (i == 0 || terms[i] % 900 == 0)
            sums[i] = terms[i];
        else
            sums[i] = terms[i] - sums[i - 1];
    SHOW(out);
#pragma offload
    for (int i = n - 2; i >= 0; i--)
        sums[i] += sums[i + 1];
    SHOW(out);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        signal[i] = text[i] = x[i] = scatter(i);
    generators(4000000001U);
    filter(smooth, signal, N);
    through_elements(out, x, N);
}
