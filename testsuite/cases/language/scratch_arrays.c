/* Arrays and structs that are declared outside a loop, and that each iteration uses as scratch
 * space or leaves its last values in.
 * with: scratch/helpers.c
 */
#include <stdio.h>
#include <string.h>

#include "scratch/helpers.h"

enum { N = 200, K = 8 };
static double x[N * K], y[N];
static int row[N + 1], col[N * K], order[K] = {3, 1, 4, 0, 5, 2, 7, 6};

static void show(const char *name)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += y[i] * (i + 1);
    printf("%s %g\n", name, sum);
}

static void indexed_by_data(int n, int length)
{
    double packed[K], scattered[K], permuted[length];
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int k = row[i]; k < row[i + 1]; k++)
            packed[k - row[i]] = x[k];
        for (int k = row[i]; k < row[i + 1]; k++)
            scattered[col[k]] = x[k] + 1;
        for (int k = 0; k < length; k++)
            permuted[order[k]] = x[i + k];
        y[i] = permuted[i % K];
        for (int k = row[i]; k < row[i + 1]; k++)
            y[i] += packed[row[i + 1] - 1 - k] * scattered[col[k]];
    }
    show("by data");

    double reused[length];
    reused[0] = 3;
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int k = 1; k < length; k++)
            reused[k] = reused[k - 1] + x[i + k];
        y[i] = reused[i % K];
    }
    show("reused");
    printf("%g\n", reused[K - 1]);
}

static int counter;

static void left_by_some_iterations(int n)
{
    double tail[K] = {0};
    union {
        float real;
        unsigned bits;
    } pun;
#pragma offload
    for (int i = 0; i < n; i++) {
        if (i % 7 == 3)
            continue;
        for (counter = i % 5; counter < K; counter++)
            tail[counter] = x[i + counter];
        pun.real = (float)tail[5 + i % 3];
        pun.bits ^= 1U << 31;
        y[i] = pun.real;
    }
    show("some");
    printf("%g %g %g %g %d\n", tail[0], tail[3], tail[7], pun.real, counter);
}

static struct {
    double table[K], last, sum, best;
    int at;
} state = {.table = {1, 2, 3, 4, 9, 6, 7, 8}};

static void scalars_beside_a_table(int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        state.last = x[i];
        double entry = state.table[col[i]];
        state.sum += entry;
        if (entry > state.best) {
            state.best = entry;
            state.at = i;
        }
    }
    printf("%g %g %g %d\n", state.last, state.sum, state.best, state.at);
}

static void arrays_as_payloads(int n, double *latest)
{
    double best = -1, where[3];
    int neighbours[5], row_of_last[K];
#pragma offload
    for (int i = 0; i < n; i++) {
        if (x[i] > best) {
            best = x[i];
            for (int d = 0; d < 3; d++)
                where[d] = x[i + d + 1];
            memcpy(neighbours, col + i, sizeof neighbours);
        }
        if (col[i] == 3)
            memcpy(latest, x + i, 2 * sizeof *latest);
        for (int k = 0; k < row[i + 1] - row[i]; k++)
            row_of_last[k] = i + k;
    }
    printf("%g %g %d %g %d\n", best, where[2], neighbours[4], latest[1], row_of_last[2]);
}

static int level[N], reached[N];

/* `level` and `reached` only look like scratch space: iterations share them, and store the same
 * values. */
static void marks_beside_scratch(int n, int depth, int last)
{
    double line[K];
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < K; k++)
            line[k] = x[i + k];
        line[last] = -1;
        y[i] = line[i % K];
        for (int u = 0; u < n; u++)
            if (col[u] + u == i && !level[u])
                level[u] = depth;
        for (int u = 0; u < n; u++)
            if (x[i] + x[u] > 18)
                reached[u] = depth;
    }
    for (int u = 0; u < n; u++)
        y[u] += level[u] + 2 * reached[u];
    show("marks");
}

/* What a function in another file fills cannot be seen, nor what a later step may read.  So a
 * clause says that these are private. */
static void left_to_callees(int n)
{
    double window[K];
    unsigned generator;
    int near[2 * N];
    for (int step = 0; step < 2; step++)
#pragma offload private(window, generator, near)
        for (int i = 0; i < n; i++) {
            copy_window(window, x + i + step, K);
            seed(&generator, i);
            int count = 0;
            for (int j = 0; j < n; j++)
                if (x[j] == x[i])
                    near[count++] = j;
            y[i] = window[draw(&generator) % K] + near[count / 2];
        }
    show("callees");
}

int main(void)
{
    for (int i = 0; i < N * K; i++) {
        x[i] = i * 7 % 11;
        col[i] = i * 3 % K;
    }
    for (int i = 0; i < N; i++)
        row[i + 1] = row[i] + i % K;
    double latest[2];
    indexed_by_data(N, K);
    left_by_some_iterations(N);
    scalars_beside_a_table(N);
    arrays_as_payloads(N, latest);
    marks_beside_scratch(N, 4, K - 1);
    left_to_callees(N);
    return 0;
}
