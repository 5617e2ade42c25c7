/* The device makes the host's assignments to single cells, with the host's bits.  So the time loop
 * never waits.
 * flags: -O2 -g
 * report: waits <= 8 and copies_to_device <= 8
 */
#include <math.h>
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { N = 512, STEPS = 300 };

static double u[N], v[N], trace[STEPS];
static float level[N];
static struct probe {
    int at;
    double *into, gain;
} probe = {N / 3, trace, 0.7};

static __attribute__((noipa)) void advance(double *to, const double *from, float *levels)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        to[i] = from[(i + 1) % N];
        levels[i] = -levels[i];
    }
}

static __attribute__((noipa)) void simulate(double *a, double *b, const struct probe *p)
{
    for (int step = 0; step < STEPS; step++) {
        advance(b, a, level);
        b[0] = 2 * b[1] / 3 - b[2] / 7;
        b[N / 2] += sin(step);
        b[step] = sqrt(fabs(b[step]));
        b[N - 1] = step;
        level[step] = (float)(level[step] / 3 + b[0]) / -level[step + 1];
        p->into[step] = p->gain * b[p->at];
        double *next = a;
        a = b, b = next;
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        u[i] = level[i] = 1.0F / (float)(i + 3);
    simulate(u, v, &probe);
    SHOW(u), SHOW(v), SHOW(level), SHOW(trace);
}
