/* Arrays with lower bounds other than 0, through pointers that lie in other objects.  Regions and
 * host loops index them by data.
 * flags: -O2
 * flags: -O0
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 600, LOW = 300, ROWS = 4 };

static int order[N], first[N], second[N], third[N];
static int *from_first = first - LOW, *from_second = second - LOW;

static double *vector(long low, long high)
{
    double *v = malloc((high - low + 2) * sizeof *v);
    return v - low + 1;
}

static double **matrix(long low_row, long high_row, long low, long high)
{
    long width = high - low + 1;
    double **m = malloc((high_row - low_row + 1) * sizeof *m);
    m -= low_row;
    m[low_row] = calloc((high_row - low_row + 1) * width, sizeof **m);
    if (!m[low_row])
        abort();
    m[low_row] -= low;
    for (long i = low_row + 1; i <= high_row; i++)
        m[i] = m[i - 1] + width;
    return m;
}

static __attribute__((noinline)) void use_vector(double *v, int low)
{
    double sum = 0, on_host = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        v[low + i] = i;
    for (int i = 0; i < N; i++)
        on_host += v[low + order[i]] * i;
    v[low + 5] = -1;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += v[low + order[i]] * i;
    printf("%.0f %.0f\n", on_host, sum);
}

static __attribute__((noinline)) void use_integers(int *v)
{
    long sum = 0, on_host = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        v[LOW + i] = 3 * i;
    for (int i = 0; i < N; i++)
        on_host += v[LOW + order[i]] * i;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += v[LOW + order[i]] * i;
    printf("%ld %ld\n", on_host, sum);
}

static __attribute__((noinline)) void use_matrix(double **m)
{
    double sum = 0;
    for (int i = 0; i < ROWS * N; i++)
        m[LOW + i / N][2 * LOW + i % N] = i;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += m[LOW + order[i] % ROWS][2 * LOW + order[i]];
    printf("%.0f\n", sum);
}

int main(void)
{
    int on_stack[N];
    double *before = calloc(N, sizeof *before), *up = vector(LOW, LOW + N - 1);
    double *down = vector(-N - LOW, -LOW - 1), *after = calloc(4 * N, sizeof *after);
    for (int i = 0; i < N; i++)
        order[i] = i * 7 % N;
    use_vector(up, LOW);
    use_vector(down, -N - LOW);
    use_integers(from_first);
    use_integers(from_second);
    use_integers(third - LOW);
    use_integers(on_stack - LOW);
    use_matrix(matrix(LOW, LOW + ROWS - 1, 2 * LOW, 2 * LOW + N - 1));
    double *rows[LOW + ROWS];
    for (int i = 0, low = 2 * LOW; i < ROWS; i++) {
        rows[LOW + i] = malloc(N * sizeof **rows);
        rows[LOW + i] -= low;
    }
    use_matrix(rows);
    printf("%g %g\n", before[N - 1], after[0]);
}
