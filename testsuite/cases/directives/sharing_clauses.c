/* Each data-sharing clause of OpenMP means in a region what it does in a team.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * flags: -O0 -g -fopenmp -fplugin-arg-offload-openmp
 * report: len(regions) == 9 and cpu_iterations == 0
 */
#include <stdio.h>

enum { N = 600, BINS = 8 };
static int a[N], b[N][4];

static void reductions(long *bins)
{
    int sum = 5, least = 7, all = 2, fixed[BINS] = {1, 2};
    unsigned char wrapped = 250;
    double product = 3;
#pragma omp parallel for reduction(- : sum) reduction(min : least) reduction(&& : all) \
    reduction(+ : wrapped, fixed, bins[2 : BINS - 2]) reduction(* : product)
    for (int i = 0; i < N; i++) {
        sum -= a[i];
        least = a[i] < least ? a[i] : least;
        all = all && a[i] < 1000;
        wrapped += a[i];
        product *= i % 200 ? 1 : 2;
        fixed[a[i] % BINS]++;
        bins[2 + a[i] % (BINS - 2)] += i;
    }
    printf("%d %d %d %d %g %d %ld\n", sum, least, all, wrapped, product, fixed[1], bins[3]);
}

static void variable_arrays(int n, int (*rows)[n])
{
    int scratch[n], total = 0;
#pragma omp parallel for private(scratch) reduction(+ : total)
    for (int i = 0; i < N; i++) {
        int own[n + 1];
        for (int k = 0; k < n; k++)
            scratch[k] = own[k] = rows[i][k] + k;
        switch (i % 3) {
        case 0:
            continue;
        case 1:
            goto add;
        default:
            own[0] = 0;
        }
    add:
        total += scratch[n - 1] + own[0];
    }
    printf("%d\n", total);
}

int main(void)
{
    int i = -1, j = -1, t = -1, last = -1, both = 4, step = 3, found = -1, table[3] = {4, 5, 6};
    int *start = a, *end = a + N;
    long bins[BINS] = {0, 0, 0, 9};
#pragma omp parallel for private(t) firstprivate(table) default(none) shared(a)
    for (i = N - 1; i >= 0; i--) {
        t = i * 37 % 101;
        a[i] = t + table[i % 3];
    }
    printf("%d %d\n", i, t);
#pragma omp parallel for collapse(2) lastprivate(i, j, last) schedule(dynamic, 7)
    for (i = 0; i < N; i++)
        for (j = 0; j < 4; j++)
            last = b[i][j] = a[i] + j;
    printf("%d %d %d\n", i, j, last);
#pragma omp parallel for linear(step : 2) firstprivate(both) lastprivate(both)
    for (int *p = start; p < end; p += 2) {
        *p += step;
        step += 2;
        if (p == end - 2)
            both += *p;
    }
    printf("%d %d\n", step, both);
#pragma omp parallel for lastprivate(conditional : found)
    for (int k = 0; k < N; k++)
        if (a[k] % 50 == 0)
            found = k;
    printf("%d\n", found);
    long triangle = 0;
#pragma omp parallel for collapse(2) reduction(+ : triangle) num_threads(3) if (found != 0)
    for (int k = 0; k < 40; k++)
        for (int m = k; m < 2 * k + 3; m++)
            triangle += a[k] * m;
#pragma omp parallel loop reduction(^ : triangle)
    for (int k = 0; k != N; k++)
        triangle ^= (long)a[k] << k % 20;
#pragma omp parallel reduction(+ : triangle)
    {
#pragma omp for nowait
        for (unsigned k = 0; k <= N / 2; k += 5)
            triangle += a[k];
    }
    printf("%ld\n", triangle);
    reductions(bins);
    variable_arrays(4, b);
}
