/* Reductions and counters as people write them, with and without a clause.
 * flags: -O2
 * flags: -O1 -ffast-math -fwrapv -funsigned-char
 */
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { N = 1003, BINS = 17 };

static int a[N], filled[N];

static double square(double x)
{
    return x * x;
}
static double twice(double (*f)(double), double x)
{
    return f(x) + f(x + 1);
}

__attribute__((noinline)) static void scalars(int n)
{
    int best = INT_MIN, at = -1, top = 0, found = 0, all = 1, count = 0, last = -1;
    unsigned product = 1;
    char mixed = 0;
    double complex z = 0;
#pragma offload reduction(+ : z, count) reduction(|| : found) reduction(&& : all) reduction(* : product)
    for (int i = 0; i < n; i++) {
        at = a[i] >= best ? i : at;
        best = MAX(best, a[i]);
        top = fmax(top, a[i] % 50);
        z += twice(square, a[i]);
        z -= I * (i % 3);
        product *= 2 * i + 1;
        mixed ^= (char)a[i] >> 1;
        all = all && a[i] > -200;
        count++;
        if (a[i] == 3) {
            found = 1;
            last = i;
        }
    }
    printf("%d %d %d %d %d %d %d %u %d %.1f %.1f\n", best, at, top, found, all, count, last,
           product, mixed, creal(z), cimag(z));
}

__attribute__((noinline)) static void arrays(int n)
{
    int counts[BINS] = {0}, highest[BINS] = {0}, seen[BINS] = {5}, clear[BINS], *next = filled;
    for (int b = 0; b < BINS; b++)
        clear[b] = b;
#pragma offload reduction(+ : counts) reduction(max : highest) reduction(|| : seen)
    for (int i = 0; i < n; i++) {
        int b = i * 31 % BINS;
        counts[b]++;
        highest[b] = MAX(highest[b], a[i]);
        seen[b] = seen[b] || a[i] == 3;
        clear[b] = clear[b] && a[i] != 3;
    }
#pragma offload
    for (int i = 0; i < n / 13; i++)
        for (int j = 0; j < 13; j++)
            *next++ = i - j;
    for (int b = 0; b < BINS; b++)
        printf("%d %d %d %d %d\n", counts[b], highest[b], seen[b], clear[b], next[-1 - 50 * b]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i * 7919 % 211 - 100;
    scalars(N);
    arrays(N);
    return 0;
}
