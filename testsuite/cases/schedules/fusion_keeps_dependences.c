/* Neighbours that would give another answer as one loop: for every call, or for some.
 * flags: -O2 -fchecking
 * flags: -O2 -fno-strict-aliasing
 */
#include <math.h>
#include <stdio.h>

enum { N = 2048, SIDE = 40 };

static long a[N + 2], b[N + 2], c[N + 2], grid[SIDE][SIDE], other[SIDE][SIDE];
static long bound = N, level = 1;

static void show(const char *name)
{
    unsigned long hash = 0;
    for (int i = 0; i < N + 2; i++)
        hash = hash * 31 + a[i] + 3 * b[i] + 7 * c[i];
    for (int k = 0; k < SIDE * SIDE; k++)
        hash = hash * 31 + grid[k / SIDE][k % SIDE] + 3 * other[k / SIDE][k % SIDE];
    printf("%s %lu\n", name, hash);
    for (int i = 0; i < N + 2; i++) {
        a[i] = i % 13;
        b[i] = i % 7;
        c[i] = i % 5;
        grid[i % SIDE][i / SIDE % SIDE] = other[i / SIDE % SIDE][i % SIDE] = i % 11;
    }
}

static void reads_ahead(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] = b[i] + 1;
#pragma offload
    for (int i = 0; i < N; i++)
        c[i] = a[i] + a[i + 1];
}

static void overwrites_behind(void)
{
#pragma offload
    for (int i = 1; i < N; i++)
        a[i] = b[i] + b[i - 1];
#pragma offload
    for (int i = 1; i < N; i++)
        b[i] = a[i] * 2;
}

static __attribute__((noinline)) void by_pointers(long *x, const long *y, long *z)
{
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = c[i] + 1;
#pragma offload
    for (int i = 0; i < N; i++)
        z[i] = y[i] + c[i];
}

static __attribute__((noinline)) void other_trips(int n, int m)
{
#pragma offload
    for (int i = 0; i < n; i++)
        a[i] += b[i];
#pragma offload
    for (int i = 0; i < m; i++)
        c[i] += a[i];
}

static void other_steps(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] += b[i];
#pragma offload
    for (int i = 0; i < N; i += 2)
        a[i] += b[i];
}

static void uses_result(void)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += a[i];
    long mean = sum / N;
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] -= mean;
}

static void reads_last_value(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        level = a[i] += 2;
#pragma offload
    for (int i = 0; i < N; i++)
        b[i] = a[i] + level;
}

static void loads_between(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] += 5;
    long first = a[3], old = b[3];
#pragma offload
    for (int i = 0; i < N; i++)
        b[i] += a[i] * first;
    c[0] = old;
}

static void transposes(void)
{
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            grid[i][j] += other[i][j];
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            other[i][j] = grid[j][i];
}

static void reads_along_its_row(void)
{
#pragma offload
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            grid[i][j] += 3;
#pragma offload
    for (int i = 0; i < SIDE; i++) {
        long last = grid[i][SIDE - 1];
        for (int j = 0; j < SIDE; j++)
            other[i][j] = grid[i][j] + last;
    }
}

static __attribute__((noinline)) void changes_bound(long *cells, const long *count)
{
#pragma offload
    for (int i = 0; i < N; i++)
        cells[i] = c[i] + 100;
#pragma offload
    for (int i = 0; i < *count; i++)
        b[i] = cells[i];
}

static __attribute__((noinline)) void fails_in_two_ways(double *x)
{
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = sqrt(x[i]);
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = exp(x[i]);
}

int main(void)
{
    static double x[N];
    show("start");
    reads_ahead();
    show("ahead");
    overwrites_behind();
    show("behind");
    for (int shift = 0; shift < 6; shift++) {
        by_pointers(a, a + shift % 3, b);
        show("pointers");
    }
    other_trips(N, N - 9);
    show("trips");
    other_steps();
    show("steps");
    uses_result();
    show("result");
    reads_last_value();
    show("last");
    loads_between();
    show("between");
    transposes();
    show("transposed");
    reads_along_its_row();
    show("row");
    changes_bound(a, &bound);
    changes_bound(a, &a[5]);
    show("bound");
    x[0] = 1e8;
    x[N - 1] = -1;
    fails_in_two_ways(x);
    printf("%g\n", x[0]);
    return 0;
}
