/* What the CPU and the GPU compute together comes out as if one had done it all.
 * flags: -O2
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=1
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 20011, BINS = 37, SIDE = 96, BODIES = 150 };

static int keys[N], scattered[N];
static double values[N];

static void reduce(void)
{
    double sum = 0, least = 1e9, most = NAN, best = 1e9;
    float product = 1, low = 1e9F;
    int at = -1, last = -1;
#pragma offload
    for (int i = 0; i < N; i++) {
        sum += values[i];
        least = fmin(i == 70 ? NAN : values[i], least);
        most = fmax(most, values[i]);
        product *= i % 2000 ? 1.0F : 2.0F;
        if ((float)values[i] < low)
            low = (float)values[i];
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (values[i] < best) {
            best = values[i];
            at = i;
        }
        if (keys[i] % 101 == 3)
            last = i;
    }
    printf("%g %g %g %g %g %g %d %d\n", sum, least, most, product, low, best, at, last);
}

static void count(void)
{
    static long bins[BINS];
    for (int round = 0; round < 3; round++) {
#pragma offload
        for (int i = 0; i < N; i++)
            bins[keys[i] % BINS] += i;
    }
    for (int k = 0; k < BINS; k++)
        printf("%ld ", bins[k]);
}

/* Neither a permutation's writes nor a column's can be divided. */
static void scatter(void)
{
    static int grid[SIDE][SIDE];
    long digest = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        scattered[(long)i * 7 % N] = keys[i];
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            grid[j][i] = scattered[i * SIDE + j];
    for (int i = 0; i < N; i++)
        digest += (long)i * (scattered[i] + grid[i % SIDE][i / SIDE % SIDE]);
    printf("%ld\n", digest);
}

/* Each side reads the structs in which the other is writing members. */
static void attract(void)
{
    struct body {
        int place, speed;
    } *bodies = calloc(BODIES, sizeof *bodies);
    for (int i = 0; i < BODIES; i++)
        bodies[i].place = keys[i];
    for (int step = 0; step < 6; step++) {
#pragma offload
        for (int i = 0; i < BODIES; i++)
            for (int j = 0; j < BODIES; j++)
                bodies[i].speed += (bodies[j].place - bodies[i].place) % 5;
#pragma offload
        for (int i = 0; i < BODIES; i++)
            bodies[i].place += bodies[i].speed;
    }
    for (int i = 0; i < BODIES; i++)
        printf("%d ", bodies[i].place);
    free(bodies);
}

int main(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        keys[i] = (int)(i * 2654435761U >> 12);
        values[i] = keys[i] % 64 - 20;
    }
    reduce();
    count();
    scatter();
    attract();
    return 0;
}
