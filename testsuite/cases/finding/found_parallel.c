/* Loops that need more than a plain dependence test.  Each must reach the GPU, and say why.
 * flags: -O2 -fplugin-arg-offload-report
 * with: calls/force.c
 * report: cpu_iterations == 0 and len({r["line"] for r in regions if r["gpu_iterations"]}) == 11
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "calls/force.h"

enum { N = 40 };
static double data[N * N], other[N * N], grid[N][N];

static void show(const char *name)
{
    double sum = 0;
    for (int i = 0; i < N * N; i++) {
        sum += (data[i] + 3 * other[i] + 5 * grid[i / N][i % N]) * (1 + i % 11);
        data[i] = other[i] = i % 13;
    }
    printf("%s %.1f\n", name, sum);
}

static void flat(double *a, double *b, double *alias, int n, int s)
{
#pragma offload
    {
        for (int i = 0; i < n; i++) /* note: .b. does not overlap .alias. */
            b[i] = alias[i] + 1;
        for (int i = 0; i < n; i++)
            a[i + n] = a[i] * 2;
        for (int i = 1; i < n; i++) /* note: changes places */
            for (int j = 0; j < n; j++)
                a[i * n + j] = a[(i - 1) * n + j] + b[j];
        for (int i = 1; i < n; i++) { /* note: split into 2 */
            a[i] = i * 3;
            b[i] = a[i - 1] + 1;
        }
        for (int i = 1; i < n - 1; i++)
            for (int j = 1 + (i + s) % 2; j < n - 1; j += 2)
                a[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j + 1];
        for (int i = 0; i < (int)sqrt(n * n); i++)
            for (int j = 0; j < n - 1; j++)
                grid[i][j] += grid[i][j + 1] + b[j];
        for (int i = 1; i < n; i++)
            a[i] = a[i - 1] * 0.5 + 1; /* note: this writes an element of .a. that .* reads */
    }
}

static void scratch_and_rows(double **rows, const double *b, int n)
{
    double t[N];
#pragma offload
    {
        for (int i = 0; i < n; i++) { /* note: its own .t. */
            for (int j = 0; j < n; j++)
                t[j] = rows[i][n - 1 - j] + b[j];
            for (int j = 0; j < n; j++)
                rows[i][j] = t[j];
        }
    }
}

static void atax(int n, double a[n][n], const double *x, double *y)
{
#pragma offload
    {
        for (int i = 0; i < n; i++) {
            double s = 0;
            for (int j = 0; j < n; j++)
                s += a[i][j] * x[j];
            for (int j = 0; j < n; j++)
                y[j] += a[i][j] * s; /* note: updated atomically */
        }
    }
}

static void gather(double *to, const double *from, const int *starts, const int *at, int n)
{
#pragma offload
    {
        for (int i = 0; i < n; i++) /* note: an extra pass finds out whether iterations meet */
            for (int k = starts[i]; k < starts[i + 1]; k++)
                to[i] += from[at[k]];
    }
}

static void pull_all(struct body *b, int n)
{
#pragma offload
    {
        for (int i = 0; i < n; i++) /* note: called functions */
            b[i].force = pull(&b[i], &b[n - 1 - i]);
        for (int i = 0; i < n; i++)
            move(&b[i].place, b[i].force);
    }
}

int main(int argc, char **argv)
{
    int n = argv[0] ? N + 1 - argc : 0, at[N], starts[N + 1] = {0};
    double *rows[N];
    struct body b[N];
    for (int i = 0; i < n; i++) {
        rows[i] = data + i * 7 % N * N;
        starts[i + 1] = i + i % 2;
        at[i] = i * 3 % N;
        b[i] = (struct body){i * i, 0};
    }
    show("start");
    flat(data, other, other, n, argc);
    show("flat");
    scratch_and_rows(rows, other, n);
    show("scratch and rows");
    atax(n, (void *)data, other, other + n);
    gather(data + n, data, starts, at, n);
    show("atax and gather");
    pull_all(b, n);
    printf("%.1f %.1f\n", b[3].place, b[n - 1].force);
    return 0;
}
