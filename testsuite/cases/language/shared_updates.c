/* Updates of memory that iterations share, which are more than one operation on an aligned scalar.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 * off gpu: only a GPU (can check|runs iterations that share an element)
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { N = 40000, BINS = 7, SIDE = 200 };

static int x[N], counted[BINS], capped[BINS], votes[BINS];
static unsigned modular[BINS], packed_bits[N / 32];
static unsigned long power[BINS];
static unsigned char clamped[SIDE], guarded[SIDE];
static double halved[BINS];
static struct {
    unsigned is_seen : 1, hits : 20;
} nodes[BINS];
static struct __attribute__((packed)) {
    char tag;
    int count;
    double most;
} records[BINS];

static void scatter(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        int k = x[i] % BINS, cell = x[i] % SIDE, brighter = clamped[cell] + i % 3;
        clamped[cell] = brighter > 255 ? 255 : brighter;
        if (guarded[cell] < 190)
            guarded[cell]++;
        int more = capped[k] + 2;
        if (more > 11420)
            capped[k] = 11420;
        else
            capped[k] = more;
        modular[k] = (modular[k] + x[i]) % 1009;
        modular[k] = (modular[k] + i) % 1009;
        power[k] = power[k] * (x[i] + 1) % 1000003;
        votes[k] = x[i] % 2 ? votes[k] + 1 : votes[k] - 3;
        votes[k] = votes[k] + x[i] - i;
        counted[0]++;
        counted[k] += x[i];
        if (i % 500 == 0)
            halved[k] /= 2;
        packed_bits[i / 32] = (packed_bits[i / 32] & ~(1U << i % 32)) | (x[i] & 1U) << i % 32;
        nodes[k].hits++;
        if (x[i] == 5)
            nodes[k].is_seen = 1;
        records[k].count += x[i];
        records[k].most = fmax(records[k].most, x[i] + k);
    }
}

/* Only the column's sums are shared, and threads divide the inner loop too. */
static void in_nest(void)
{
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            modular[x[j] % BINS] = (modular[x[j] % BINS] + x[i * SIDE + j]) % 1009;
}

/* These compute in another type than they store. */
static void in_other_types(void)
{
    static int nearest[BINS] = {-1, -1, -1, -1, -1, -1, -1};
    static unsigned char dimmest[BINS] = {200, 200, 200, 200, 200, 200, 200}, brightest[BINS];
    static signed char narrow[BINS];
#pragma offload
    for (int i = 0; i < N; i++) {
        int k = x[i] % BINS, level = x[i] + 100, part = x[i] / 5;
        unsigned distance = x[i] + 3;
        if (distance < nearest[k])
            nearest[k] = distance;
        dimmest[k] = level < dimmest[k] ? level : dimmest[k];
        narrow[k] += part;
        if (part > brightest[k])
            brightest[k] = part;
    }
    for (int k = 0; k < BINS; k++)
        printf("%d %d %d %d\n", narrow[k], nearest[k], dimmest[k], brightest[k]);
}

/* By parts, through a register, with a mark for "none yet", and at a neighbour's element. */
static void in_other_shapes(void)
{
    static double complex wave[BINS];
    static float complex narrow[BINS];
    static double sums[BINS], peaks[BINS], edges[N + 1];
    static int first[BINS], count[SIDE];
    int used = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        int k = x[i] % BINS;
        wave[k] += x[i];
        wave[BINS - 1 - k] -= 2 * I * x[i];
        narrow[k] += CMPLX(i % 3, 1);
        double sum = sums[k];
        for (int j = 0; j < i % 4; j++)
            sum += x[j];
        sums[k] = sum;
        double peak = peaks[k];
        for (int j = 0; j < i % 4; j++)
            peak = fmax(peak, x[i - j]);
        peaks[k] = peak;
        if (!first[k]) {
            first[k] = 7;
            count[k] = 1;
            used = 1;
        }
        edges[i] = edges[i] + x[i] + 1;
        edges[i + 1] = edges[i + 1] - x[i] + i;
    }
    for (int k = 0; k < BINS; k++)
        printf("%.0f %.0f %g %g %.0f %g %d %g\n", creal(wave[k]), cimag(wave[k]), crealf(narrow[k]),
               cimagf(narrow[k]), sums[k], peaks[k], first[k], edges[k + 9]);
    printf("%d %d\n", count[3], used);
}

/* Each pair once, as in molecular dynamics. */
static void in_pairs(void)
{
    static double force[SIDE];
#pragma offload
    for (int i = 0; i < SIDE; i++) {
        double own = force[i];
        for (int j = i + 1; j < SIDE; j++) {
            own += x[i] - x[j];
            force[j] -= x[i] - x[j];
        }
        force[i] = own;
    }
    printf("%g %g\n", force[0], force[SIDE / 2]);
}

/* These only look like updates: the old value is older than the last store. */
static void from_stale_values(void)
{
    static int last[SIDE], restored[N];
    static float highest[SIDE];
#pragma offload
    for (int i = 0; i < SIDE; i++) {
        int first = last[i];
        for (int j = 0; j < SIDE; j++)
            last[i] = first + x[i + j];
    }
#pragma offload
    for (int i = 0; i < N / 2; i++) {
        int k = 2 * (i * 101 % (N / 2)), before = restored[k];
        restored[k + x[i] % 2] = 1000;
        restored[k] = before + x[i];
    }
#pragma offload
    for (int i = 0; i < SIDE; i++) {
        int k = i * 101 % SIDE, before = last[k];
        for (int j = 0; j < x[i] % 4; j++)
            last[k] += j;
        last[k] = before + 5;
        float level = (float)x[i] / 4;
        if ((int)level > highest[k]) /* it is not what is stored that is compared */
            highest[k] = level;
    }
    printf("%d %d %d %d %g\n", last[5], last[101], restored[0], restored[404], highest[101]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = i * 7919 % 1000;
    for (int k = 0; k < BINS; k++)
        halved[k] = power[k] = 1;
    scatter();
    in_nest();
    in_other_types();
    in_other_shapes();
    in_pairs();
    from_stale_values();
    unsigned hash = 0;
    for (int k = 0; k < N / 32; k++)
        hash = hash * 31 + packed_bits[k] + clamped[k % SIDE] * 7 + guarded[k % SIDE];
    for (int k = 0; k < BINS; k++)
        printf("%u %d %d %u %lu %g %u %u %d %g\n", hash + votes[k], capped[k], counted[k],
               modular[k], power[k], halved[k], nodes[k].hits, nodes[k].is_seen, records[k].count,
               records[k].most);
    return 0;
}
