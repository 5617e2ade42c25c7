/* Times loops whose data starts and ends on the host.  `run` compares the ways of cutting them.
 *
 * For each workload named on the command line it prints one line of milliseconds:
 *   first    the first run, with no history, no measured rates and no device memory
 *   kernel   a run whose data is resident and stays there
 *   upload   the output comes back only when the host asks for it
 *   both     the output comes back inside the pipeline
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLES = 7, ORDER = 4096, POINTS = 64, POINT_BITS = 6 };

#define ELEMENTS (128L << 20) /* of each array */

static float *a, *b, *c, cosines[POINTS / 2], sines[POINTS / 2];
static int rounds;

static void stream(void)
{
#pragma offload
    for (long i = 0; i < ELEMENTS; i++)
        a[i] = b[i] + 3 * c[i];
}

static void polynomial(void)
{
#pragma offload
    for (long i = 0; i < ELEMENTS; i++) {
        float x = b[i], y = c[i];
        for (int k = 0; k < rounds; k++)
            y = y * x + 0.25F;
        a[i] = y;
    }
}

static void multiply(void)
{
#pragma offload
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) {
            float sum = 0;
            for (int k = 0; k < ORDER; k++)
                sum += b[i * ORDER + k] * c[k * ORDER + j];
            a[i * ORDER + j] = sum;
        }
}

/* Radix 2, decimation in time, on interleaved real and imaginary parts. */
static void transform(float *out, const float *in)
{
    float re[POINTS], im[POINTS];
    for (long k = 0; k < POINTS; k++) {
        long reversed = 0;
        for (int bit = 0; bit < POINT_BITS; bit++)
            reversed |= (k >> bit & 1) << (POINT_BITS - 1 - bit);
        re[reversed] = in[2 * k];
        im[reversed] = in[2 * k + 1];
    }
    for (int half = 1; half < POINTS; half *= 2)
        for (int pair = 0; pair < POINTS / 2; pair++) {
            int k = pair & (half - 1), low = 2 * pair - k, high = low + half;
            int turn = k * (POINTS / 2 / half);
            float x = re[high] * cosines[turn] + im[high] * sines[turn];
            float y = im[high] * cosines[turn] - re[high] * sines[turn];
            re[high] = re[low] - x;
            im[high] = im[low] - y;
            re[low] += x;
            im[low] += y;
        }
    for (long k = 0; k < POINTS; k++) {
        out[2 * k] = re[k];
        out[2 * k + 1] = im[k];
    }
}

static void transforms(void)
{
#pragma offload
    for (long batch = 0; batch < ELEMENTS / POINTS / 2; batch++)
        transform(a + batch * POINTS * 2, b + batch * POINTS * 2);
}

/* Reading a clock waits for kernels, and moves nothing. */
static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* A call to unknown code leaves nothing on the device. */
static void drop_device_copies(void)
{
    pid_t (*volatile unknown)(void) = getpid;
    unknown();
}

static void fetch(void)
{
    offload_sync();
}

static double timed(void (*volatile work)(void))
{
    double start = milliseconds();
    work();
    return milliseconds() - start;
}

static int rising(const void *left, const void *right)
{
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

static double median(double *samples)
{
    qsort(samples, SAMPLES, sizeof *samples, rising);
    return samples[SAMPLES / 2];
}

static void fill(void)
{
    for (int k = 0; k < POINTS / 2; k++) {
        cosines[k] = cosf(2 * (float)M_PI * (float)k / POINTS);
        sines[k] = sinf(2 * (float)M_PI * (float)k / POINTS);
    }
#pragma offload
    for (long i = 0; i < ELEMENTS; i++) {
        a[i] = -1;
        b[i] = (float)(i * 7919 % 1009) / 1009;
        c[i] = (float)(i * 104729 % 1013) / 1013;
    }
}

static void measure(const char *name, void (*work)(void))
{
    double first = 0, kernel[SAMPLES], upload[SAMPLES], both[SAMPLES], checksum = 0;
    /* Output that a second run overwrites unread teaches the runtime to leave it on the device. */
    for (int k = -1; k < SAMPLES; k++) {
        drop_device_copies();
        double outward = timed(work), resident = timed(work), homeward = timed(fetch);
        if (k < 0) {
            first = outward + homeward;
        } else {
            kernel[k] = resident;
            upload[k] = outward + homeward;
        }
    }
    for (int k = -1; k < SAMPLES; k++) {
        drop_device_copies();
        if (k == SAMPLES - 1)
            fill();
        drop_device_copies();
        double outward = timed(work);
        both[k < 0 ? 0 : k] = outward + timed(fetch);
    }
    drop_device_copies();
    for (long i = 0; i < ELEMENTS; i += 1021)
        checksum += a[i] * (double)(1 + i % 7);
    printf("%s first=%.2f kernel=%.2f upload=%.2f both=%.2f checksum=%.9e\n", name, first,
           median(kernel), median(upload), median(both), checksum);
}

int main(int argc, char **argv)
{
    a = malloc(ELEMENTS * sizeof *a);
    b = malloc(ELEMENTS * sizeof *b);
    c = malloc(ELEMENTS * sizeof *c);
    if (!a || !b || !c) {
        perror("malloc");
        return 1;
    }
    offload_init();
    fill();
    for (int k = 1; k < argc; k++) {
        char *end;
        rounds = (int)strtol(argv[k], &end, 10);
        if (strcmp(argv[k], "stream") == 0) {
            measure(argv[k], stream);
        } else if (strcmp(argv[k], "multiply") == 0) {
            measure(argv[k], multiply);
        } else if (strcmp(argv[k], "fft") == 0) {
            measure(argv[k], transforms);
        } else if (rounds > 0 && !*end) {
            measure(argv[k], polynomial);
        } else {
            fprintf(stderr, "'%s' is not stream, multiply, fft or a polynomial's degree\n",
                    argv[k]);
            return 1;
        }
    }
    return 0;
}
