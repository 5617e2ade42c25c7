/* Batched radix-2 FFT: repeated low-pass filtering of noisy tones, with their
 * mean power spectrum.
 * Exercises: double _Complex arithmetic, a complex reduction, interior pointers
 * passed to an in-place helper, a stepped loop, bit builtins.
 *
 * Hand-placed copies would move 1056784 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 1056784
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LEN 256

typedef double _Complex cplx;

static unsigned seed = 5;

static double uniform(void)
{
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) / 16777216.0;
}

static void fft(cplx *x, unsigned len, const cplx *twiddle, int inverse)
{
    int bits = __builtin_ctz(len);
    for (unsigned i = 0; i < len; i++) {
        unsigned r = 0;
        for (int b = 0; b < bits; b++)
            r |= (i >> b & 1) << (bits - 1 - b);
        if (r > i) {
            cplx t = x[i];
            x[i] = x[r];
            x[r] = t;
        }
    }
    for (unsigned half = 1; half < len; half *= 2)
        for (unsigned base = 0; base < len; base += 2 * half)
            for (unsigned k = 0; k < half; k++) {
                cplx w = twiddle[k * (len / (2 * half))];
                cplx t = (inverse ? conj(w) : w) * x[base + k + half];
                x[base + k + half] = x[base + k] - t;
                x[base + k] += t;
            }
}

static void fft_batch(cplx *data, size_t total, const cplx *twiddle, int inverse)
{
#pragma offload
    for (size_t start = 0; start < total; start += LEN)
        fft(data + start, LEN, twiddle, inverse);
}

int main(int argc, char **argv)
{
    int batch = argc > 1 ? atoi(argv[1]) : 128;
    int passes = argc > 2 ? atoi(argv[2]) : 3;
    if (batch < 1 || passes < 1) {
        fprintf(stderr, "usage: %s [signals >= 1] [passes >= 1]\n", argv[0]);
        return 2;
    }
    size_t total = (size_t)batch * LEN;
    cplx *data = malloc(total * sizeof *data);
    cplx twiddle[LEN / 2];
    double power[LEN];

    for (int k = 0; k < LEN / 2; k++)
        twiddle[k] = cexp(-2.0 * M_PI * I * k / LEN);
    for (size_t i = 0; i < total; i++) {
        int tone = 5 + i / LEN % 3;
        double re = uniform(), im = uniform();
        data[i] = tone * 0.2 * cexp(2.0 * M_PI * I * tone * (i % LEN) / LEN) + re + 0.5 * im * I;
    }

    for (int pass = 1; pass <= passes; pass++) {
        fft_batch(data, total, twiddle, 0);
#pragma offload
        for (int k = 0; k < LEN; k++) {
            power[k] = 0.0;
            for (int b = 0; b < batch; b++) {
                cplx z = data[(size_t)b * LEN + k];
                power[k] += (creal(z) * creal(z) + cimag(z) * cimag(z)) / batch;
            }
        }
#pragma offload
        for (size_t i = 0; i < total; i++) {
            int k = i % LEN, freq = k < LEN / 2 ? k : k - LEN;
            data[i] /= LEN * (1.0 + I * (freq / 40.0));
        }
        fft_batch(data, total, twiddle, 1);

        int top = 1;
        for (int k = 2; k < LEN; k++)
            if (power[k] > power[top])
                top = k;
        printf("pass %d strongest bin %d power %.9e floor %.9e\n", pass, top, power[top],
               power[LEN / 4]);
    }

    cplx lag = 0.0;
#pragma offload
    for (size_t i = 1; i < total; i++)
        lag += data[i] * conj(data[i - 1]);
    double amplitude = 0.0;
    for (size_t i = 0; i < total; i++)
        amplitude += cabs(data[i]);
    printf("lag-1 correlation %.9e %.9e\n", creal(lag) / total, cimag(lag) / total);
    printf("mean amplitude %.9e\n", amplitude / total);
    free(data);
    return 0;
}
