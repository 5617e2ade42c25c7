/* Reductions and counters as people write them, with and without a clause.
 * flags: -O2
 * flags: -O1 -ffast-math -fwrapv -funsigned-char
 */
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

__attribute__((noinline)) static void searches_and_signs(int n)
{
    int lowest = 0, highest = n / 2, first = -1, where = 0, widest = 0, sign = 1;
    const int *largest = a;
    _Bool found = 0, odd = 0, flipped = 0;
    float complex narrow = 0, of_reals = 0;
#pragma offload
    for (int i = 0; i < n; i++) {
        if (a[i] < a[lowest])
            lowest = i;
        highest = a[i] >= a[highest] ? i : highest;
        if (abs(a[i]) > abs(*largest))
            largest = &a[i];
        if (abs(a[i] + 5) > abs(widest))
            widest = a[i] + 5;
        if (a[i] % 9 == 4 && first < 0)
            first = i;
        if (!found && a[i] > 90) {
            found = 1;
            where = i;
        }
        odd ^= a[i] & 1;
        if (a[i] % 7 == 0) {
            sign = -sign;
            flipped = !flipped;
        }
        narrow += a[i] * (0.5 + I);
        for (int j = 0; j < i % 3; j++)
            of_reals += a[i] * 0.25;
    }
    printf("%d %d %td %d %d %d %d %d %d %.1f %.2f\n", lowest, highest, largest - a, widest, first,
           where, odd, sign, flipped, cimag(narrow), creal(of_reals));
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
    searches_and_signs(N);
    arrays(N);
    return 0;
}
