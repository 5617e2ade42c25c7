/* Each region repeats until its plan is kept.  Then something changes behind its arguments.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: iterations meet in 'rows'
 * report: regions[0]["cpu_iterations"] == regions[1]["cpu_iterations"] == 0
 * report: regions[2]["gpu_iterations"] == 2 * 6 * 8
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, ROWS = 8, REPEATS = 6 };

static int count = N / 2;

static __attribute__((noipa)) void add(int *to, const int *from)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma offload
        for (int i = 0; i < count; i++)
            to[i] += from[i] + i;
    }
}

static __attribute__((noipa)) void gather(int *restrict to, const int *from, const int *index)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma offload
        for (int i = 0; i < N; i++)
            to[i] += from[index[i]];
    }
}

static __attribute__((noipa)) void scale(float **rows)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma offload
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < N; j++)
                rows[i][j] = rows[i][j] / 2 + (float)i;
    }
}

static int *numbers(int n)
{
    int *block = malloc(n * sizeof *block);
    for (int k = 0; k < n; k++)
        block[k] = k;
    return block;
}

int main(void)
{
    int *a = numbers(N), *b = numbers(N), *index = numbers(N), *table = numbers(8 * N);
    add(a, b);
    b[3] = 1000;
    add(a, b);
    count = N;
    add(a, b);
    printf("%d %d\n", a[3], a[N - 1]);

    gather(a, table, index);
    free(table);
    table = numbers(64 * N); /* very likely at the same address */
    index[0] = 64 * N - 1;
    gather(a, table, index);
    printf("%d %d\n", a[0], a[N - 1]);

    float *rows[ROWS], *cells = calloc(ROWS * N, sizeof *cells);
    for (int i = 0; i < ROWS; i++)
        rows[i] = cells + i * N;
    scale(rows);
    rows[1] = rows[7], rows[7] = cells + N;
    scale(rows);
    rows[2] = rows[5];
    scale(rows);
    printf("%.4f %.4f %.4f\n", rows[1][0], rows[2][1], rows[7][N - 1]);
    return 0;
}
