/* One iteration has both EDOM and ERANGE, in parts that could run in parallel.  Another file finds
 * the later.
 * with: parts/prints_errno.c
 * plain: parts/reads_errno_plainly.c
 * report: len(regions) >= 5
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=1
 */
#include <math.h>

enum { ROWS = 6, N = 400 };

void call_and_show(const char *name, void (*function)(void));

double x[ROWS][N], y[ROWS][N], sums[ROWS], first[ROWS], weights[N][N];

static void each_element(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < N; j++)
            y[i][j] = log(x[i][j]);
}

static void three_loops_downwards(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 19; j >= 0; j--)
            for (int k = 0; k < N / 20; k++)
                y[i][j * (N / 20) + k] = log(x[i][j * (N / 20) + k]);
}

static void sums_of_rows(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double sum = log(first[i]);
        for (int j = 0; j < N; j++)
            sum += log(x[i][j]);
        sums[i] = sum;
    }
}

static void call_around_the_loop(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double scale = log(first[i]);
        for (int j = 0; j < N; j++)
            y[i][j] = scale * sqrt(x[i][j]);
    }
}

static void after_a_product(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < N; j++) {
            double sum = 0;
            for (int k = 0; k < 8; k++)
                sum += weights[i][k] * weights[k][j];
            y[i][j] = log(sum + x[i][j]);
        }
}

static void down_columns(void)
{
#pragma offload
    for (int i = 1; i < ROWS; i++)
        for (int j = 0; j < N; j++)
            y[i][j] = y[i - 1][j] + log(x[i][j]); /* warning: another iteration reads */
}

int main(void)
{
    static const int places[][2] = {{3, 290}, {290, 3}, {31, 32}, {32, 31}, {35, 291}, {291, 35}};
    for (int k = 0; k < 6; k++) {
        for (int i = 0; i < ROWS * N; i++)
            x[i / N][i % N] = first[i / N] = 2;
        first[4] = x[4][places[k][0]] = x[3][N - 1] = 0;
        x[4][places[k][1]] = -1;
        call_and_show("each element", each_element);
        call_and_show("downwards", three_loops_downwards);
        call_and_show("sums", sums_of_rows);
        call_and_show("around", call_around_the_loop);
        call_and_show("product", after_a_product);
        call_and_show("columns", down_columns);
    }
}
