/* Valid C is never an error.  A dependence that is certain draws a warning and keeps the order.
 * Parallel loops inside are found, and look-alikes stay parallel, as do loops that are left early.
 * flags: -O2
 * flags: -O0 -g
 * report: sum(region['gpu_iterations'] > 0 for region in regions) == 12
 */
#include <stdio.h>

enum { N = 100 };
static double a[N], b[N], m[N][N], *rows[N];
static unsigned seed;

static unsigned draw(void)
{
    return seed = seed * seed + 69069;
}

static void show(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += (a[i] + b[i] * 3 + m[i][i * 7 % N]) * (i % 5);
    printf("%g\n", sum);
    for (int i = 0; i < N * N; i++)
        m[i / N][i % N] = 1 + i % 7, a[i % N] = 2 + i % 11;
}

static void in_order(int n, double *p)
{
#pragma offload
    for (int i = 0; i < n; i++)
        p[i] = p[n - 1 - i]; /* warning: an element of 'p' that another iteration reads */
    show();
#pragma offload
    for (int i = 0; i < n; i++)
        p[i] = p[(i + 1) % n]; /* warning: an element of 'p' */
    show();
#pragma offload
    for (int i = 1; i < n; i++)
        p[i] /= p[i - 1]; /* warning: an element of 'p' */
    show();
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] = draw(); /* warning: reads the value of 'seed' */
    double before = 0, now = 1;
#pragma offload
    for (int i = 0; i < N; i++) {
        double next = before + now; /* warning: reads the value of '(before|now)' */
        before = now;
        now = next;
    }
    *p = now;
    show();
}

static int with_jumps(int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        if (a[i] == 12)
            break;
        b[i]++;
    }
#pragma offload
    for (int i = 0; i < n; i++) {
        if (a[i] == 11)
            goto out;
        b[i] += 2;
    }
out:
#pragma offload
    for (int i = 0; i < n; i++)
        if (a[i] == 10)
            return i;
    return -1;
}

static void with_parallel_parts(int n, double *p, double *q)
{
#pragma offload
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            rows[i][j] += rows[i - 1][j];
    show();
#pragma offload collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++)
            m[i][j] = m[i][j - 1] / 2;
    show();
#pragma offload
    for (int step = 0; step < 4; step++) {
        for (int j = 1; j < n - 1; j++)
            q[j] = 2 * p[j + 1];
        for (int j = 1; j < n - 1; j++)
            p[j] = q[j];
    }
    show();
}

static void only_alike(int n, int k, int lo, double *p)
{
#pragma offload
    for (int i = 0; i < n / 2; i++)
        p[i] = p[i + n / 2];
#pragma offload
    for (int i = lo; i < n; i++)
        p[i] /= p[k];
#pragma offload
    for (int i = 0; i < n / 2; i++)
        p[i] += p[n - 1 - i];
#pragma offload
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            m[i][j] = m[j][i];
#pragma offload
    for (int i = k + 1; i < n; i++)
        for (int j = k; j < n; j++)
            rows[i][j] -= rows[k][j];
    show();
}

int main(void)
{
    for (int i = 0; i < N; i++)
        rows[i] = m[i];
    show();
    in_order(N, a);
    printf("%d\n", with_jumps(N));
    with_parallel_parts(N, a, b);
    only_alike(N, 3, 4, a);
    return 0;
}
