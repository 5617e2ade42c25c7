/* Awkward nests, whose inner loops threads share only where that changes nothing.
 * flags: -O2
 */
#include <stdio.h>

enum { N = 70, CELLS = N * N };

static int grid[CELLS], other[CELLS], sums[N];

struct extent {
    int n;
};

static void show(const char *name)
{
    unsigned long hash = 0;
    for (int k = 0; k < CELLS; k++)
        hash = hash * 31 + grid[k] + 7L * other[k] + 11L * sums[k % N];
    printf("%s %lu\n", name, hash);
    for (int k = 0; k < CELLS; k++) {
        grid[k] = k * 7 % 13;
        other[k] = k * 5 % N;
    }
}

static void reads_what_the_inner_loop_overwrites(int n, int *a)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int last = a[i * n + n - 1];
        for (int j = 0; j < n; j++)
            a[i * n + j] -= last;
    }
}

static void walks_down_columns(int n, int m, int *to, const int *from)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            to[j * n + i] = from[j * n + i] * i + j;
}

static void has_a_bound_in_memory(const struct extent *extent, int *a, int *total)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        total[i] = 1;
        for (int j = 0; j < extent->n - 1; j += 2)
            a[i * N + j] += j;
    }
}

static void sums_sparse_rows(const int *starts, const int *columns, const double *x, double *y)
{
#pragma offload
    for (int i = 0; i < N; i++)
        for (int k = starts[i]; k < starts[i + 1]; k++)
            if (columns[k] % 3 == 0)
                y[i] -= x[columns[k]];
}

static void normalises_rows(int n, int *a, int *total)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        total[i] = 1;
        for (int j = 0; j <= i; j++)
            total[i] += a[i * n + j];
        for (int j = n - 1; j >= 0; j--)
            a[i * n + j] = a[i * n + j] * 100 / total[i];
    }
}

static void may_sum_into_its_input(int n, const int *a, int *total)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total[i * n + 40] += a[i * n + j];
}

static void lowers_a_shared_minimum(int n, const int *a, const int *keys, int *least)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int j = 0; j < n; j++)
            sum -= a[i * n + j];
        for (int j = 0; j < i; j++)
            sum -= a[i * n + j];
        if (sum < least[keys[i] % 4])
            least[keys[i] % 4] = sum;
    }
}

static void reaches_its_own_array_by_pointer(int n, int choice, int *a)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int one[N + 1], two[N + 1], *to = choice ? one : two, *from = choice > 1 ? one : two;
        for (int j = 0; j < n; j++) {
            to[j + 1] = j * i;
            a[i * n + j] = j ? from[j] : 0;
        }
    }
}

/* A lane that got no trip of the first loop would still have the old value in the second. */
static int reads_what_a_loop_has_set(int n, int few, int *a)
{
    int mark = -1;
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < few; j++)
            mark = 1;
        for (int j = 0; j < n; j++)
            a[i * n + j] = mark;
    }
    return mark;
}

static void has_a_counter_that_wraps(int n, int end, const int *starts, int *total)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (unsigned char j = starts[i]; j < end; j += 7)
            sum += j;
        total[i] = sum;
    }
}

/* With rows this short and a bound that is not known, no dependence is certain. */
static void folds_short_rows(int n, int half, int *a)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < half; j++)
            a[i * 4 + j] = a[i * 4 + j + 2];
}

int main(void)
{
    int starts[N + 1];
    double x[N], y[N];
    show("start");
    reads_what_the_inner_loop_overwrites(N, grid);
    show("outer load");
    walks_down_columns(N, N - 3, grid, other);
    show("columns");
    has_a_bound_in_memory(&(struct extent){N - 2}, grid, sums);
    show("bound");
    normalises_rows(N, grid, sums);
    show("two passes");
    may_sum_into_its_input(N, grid, other);
    show("apart");
    may_sum_into_its_input(N, grid, grid);
    show("overlapping");
    lowers_a_shared_minimum(N, grid, other, sums);
    show("minimum");
    reaches_its_own_array_by_pointer(N, 2, grid);
    show("own array");
    printf("%d\n", reads_what_a_loop_has_set(N, 1, grid));
    has_a_counter_that_wraps(N, 254, other, sums);
    show("set and wrapped");
    folds_short_rows(N, 2, grid);
    show("folded");
    for (int i = 0; i <= N; i++) {
        starts[i] = i * i / 2;
        x[i % N] = y[i % N] = i;
    }
    sums_sparse_rows(starts, other, x, y);
    for (int i = 0; i < N; i++)
        printf("%.0f ", y[i]);
    return 0;
}
