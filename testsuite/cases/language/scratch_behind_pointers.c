/* Scratch space behind a pointer is private, and ends as the last iteration leaves it.
 * flags: -O2
 * flags: -O0
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 500, WIDTH = 6 };
static int input[N][WIDTH], lengths[N], out[N];

struct solver {
    int width, *work;
};

/* A window in the middle of a block, whose start holds the results. */
static void in_window(int *block, int at, int width)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < width; k++)
            block[at + k] = input[i][k] + (k > 0 ? block[at + k - 1] : 0);
        block[i] = block[at + width - 1];
    }
}

static void through_member(const struct solver *solver, int *results)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = solver->width - 1; k >= 0; k--)
            solver->work[k] = input[i][k] * k;
        results[i] = solver->work[i % WIDTH];
    }
}

/* Nothing reads the block afterwards, so iterations may fill different parts. */
static void of_any_length(int longest)
{
    int *work = malloc(longest * sizeof *work);
#pragma offload
    for (int i = 0; i < N; i++) {
        if (i % 7 == 0)
            continue;
        int length = lengths[i];
        for (int k = 0; k < length; k++)
            work[k] = input[i][k] + i;
        for (int k = 0; k < length; k++)
            out[i] += work[length - 1 - k] * k;
    }
    free(work);
}

static unsigned hash(const int *values, int n)
{
    unsigned h = 0;
    while (n--)
        h = h * 31 + values[n];
    return h;
}

int main(int argc, char **argv)
{
    (void)argv;
    int width = WIDTH - 1 + argc, *block = calloc(N + 3 * WIDTH, sizeof *block);
    for (int i = 0; i < N * WIDTH; i++)
        input[i / WIDTH][i % WIDTH] = lengths[i / WIDTH] = i * 7 % 5;
    in_window(block, N + 1, width);
    through_member(&(struct solver){width, block + N + WIDTH + 2}, out);
    of_any_length(width);
    printf("%u %u\n", hash(block, N + 3 * WIDTH), hash(out, N));
    free(block);
}
