/* Times steps with and without their shortcut, in microseconds.  A call through a pointer keeps the
 * plugin from seeing what lies next to a loop.  Run it under OFFLOAD_DEVICE=gpu. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LENGTH = 1 << 24, SIDE = 1024, LAYERS = 32, STEPS = 200, TRIES = 5 };

static double *x, *r, *p, *q, (*u)[SIDE], (*v)[SIDE], total;

static void do_nothing(void) {}

static void (*volatile part)(void) = do_nothing;

#define UPDATES(between)                                                                 \
    double rr = 0;                                                                       \
    _Pragma("offload") for (int i = 0; i < LENGTH; i++) x[i] += 1e-3 * p[i];             \
    between;                                                                             \
    _Pragma("offload") for (int i = 0; i < LENGTH; i++) r[i] -= 1e-3 * q[i];             \
    between;                                                                             \
    _Pragma("offload") for (int i = 0; i < LENGTH; i++) rr += r[i] * r[i] + x[i] * x[i]; \
    total += rr

static void fused(void)
{
    for (int step = 0; step < STEPS; step++) {
        UPDATES((void)0);
    }
}

static void apart(void)
{
    for (int step = 0; step < STEPS; step++) {
        UPDATES(part());
    }
}

static void sweep(double (*to)[SIDE], double (*from)[SIDE])
{
#pragma offload
    for (int i = 1; i < SIDE - 1; i++)
        for (int j = 1; j < SIDE - 1; j++)
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
}

#define EXTRAPOLATE                    \
    for (int i = 1; i < SIDE - 1; i++) \
    v[i][0] = 2 * v[i][1] - v[i][2] + 1e-3

#define RECUR                        \
    for (int j = 2; j < LAYERS; j++) \
    v[1][j] = (v[1][j - 1] + v[1][j]) / 2

#define STEPS_WITH(name, host_code)                \
    static void name(void)                         \
    {                                              \
        for (int step = 0; step < STEPS; step++) { \
            sweep(v, u);                           \
            host_code;                             \
            sweep(u, v);                           \
        }                                          \
    }

static void extrapolate(void)
{
    EXTRAPOLATE;
}

static void recur(void)
{
    RECUR;
}

STEPS_WITH(edge_on_gpu, EXTRAPOLATE)
STEPS_WITH(edge_on_host, (part = extrapolate)())
STEPS_WITH(chain_on_gpu, RECUR)
STEPS_WITH(chain_on_host, (part = recur)())

/* Reading the clock waits for the kernels. */
static double microseconds(void (*steps)(void))
{
    double least = 1e9;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        struct timespec start, end;
        part = do_nothing;
        clock_gettime(CLOCK_MONOTONIC, &start);
        steps();
        clock_gettime(CLOCK_MONOTONIC, &end);
        double taken = 1e6 * (double)(end.tv_sec - start.tv_sec) +
                       1e-3 * (double)(end.tv_nsec - start.tv_nsec);
        least = taken < least ? taken : least;
    }
    return least / STEPS;
}

static void compare(const char *name, void (*with)(void), void (*without)(void))
{
    double first = microseconds(with);
    printf("| %s | %.1f | %.1f |\n", name, first, microseconds(without));
}

int main(void)
{
    x = calloc(4 * (size_t)LENGTH + 2 * (size_t)SIDE * SIDE, sizeof *x);
    if (!x) {
        perror("calloc");
        return 1;
    }
    r = x + LENGTH, p = r + LENGTH, q = p + LENGTH;
    u = (double(*)[SIDE])(q + LENGTH), v = u + SIDE;
    for (int i = 0; i < LENGTH; i++)
        p[i] = q[i] = u[i / SIDE % SIDE][i % SIDE] = i % 7;
    puts("| a step, microseconds | with the shortcut | without |\n| --- | --- | --- |");
    compare("three vector updates", fused, apart);
    compare("two sweeps and an edge", edge_on_gpu, edge_on_host);
    compare("two sweeps and a recurrence", chain_on_gpu, chain_on_host);
    return total <= 0;
}
