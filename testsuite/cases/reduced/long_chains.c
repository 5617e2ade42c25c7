/* Chains in which each step uses the one before twice.  A walk that forgets where it has been takes
 * 2^32 steps over one.
 * flags: -O1 -fplugin-arg-offload-auto
 * report: gpu_iterations > 0
 */
#include <stdio.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define TIMES4(x) x x x x
#define TIMES32(x) TIMES4(TIMES4(x x))

enum { N = 200 };
static int values[32 * N], cells[1024];
int n = N, seed = 5;

static int in_an_index(void)
{
    for (int i = 0; i < n; i++) {
        int x = i;
        TIMES32(x = (x + (x >> 3) + (x & 5)) & 1023;)
        cells[x] += i;
    }
    return cells[seed];
}

static void in_an_inner_bound(int start)
{
    for (int i = 0; i < n; i++) {
        int x = start;
        TIMES32(x = MIN(x, 7) + MAX(x, 20) - 20;)
        for (int j = 0; j < x; j++)
            values[i * x + j] = i + j;
    }
}

static double settled(double x)
{
    TIMES32(x = 0.5 * x + 0.25 * x + 25.1;)
    return x;
}

static void in_a_real_bound(double start)
{
    for (int i = 0; i < settled(start); i++)
        values[i] += 3;
}

static int in_a_conjunction(void)
{
    int ok = 1;
#pragma offload
    for (int i = 0; i < n; i++) {
        const int *next = &values[32 * i];
        TIMES32(ok = ok && *next < 190; next++;)
    }
    return ok;
}

int main(void)
{
    in_an_inner_bound(seed);
    in_a_real_bound(seed);
    printf("%d %d %d\n", in_an_index(), in_a_conjunction(), values[99]);
    return 0;
}
