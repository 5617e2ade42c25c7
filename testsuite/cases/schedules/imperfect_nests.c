/* The parallelism of a loop that was written for a few cores lies inside it.
 * flags: -O2 -fplugin-arg-offload-report
 */
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { ROWS = 16, COLUMNS = 40, DEPTH = 20, HEADS = 3, GROUPS = 5 };
static int x[ROWS * DEPTH], w[COLUMNS * HEADS * DEPTH], y[ROWS * COLUMNS], row[COLUMNS];

static void blocked(int *to, int rows, int columns, int depth)
{
#pragma offload
    for (int first = 0; first < rows; first += 4)
        for (int column = 0; column < columns; column++) { /* note: gets a GPU thread too */
            int sums[4];
            for (int r = 0; r < 4; r++)
                sums[r] = column;
            for (int k = 0; k < depth; k++) { /* note: matrix product */
                int weight = w[column * depth + k];
                for (int r = 0; r < 4; r++)
                    sums[r] += x[(first + r) * depth + k] * weight;
            }
            for (int r = 0; r < 4; r++)
                to[(first + r) * columns + column] = sums[r];
        }
}

/* The rows of one block are not independent here, so it stays a block. */
static void entangled(int *to, int rows, int columns)
{
#pragma offload
    for (int first = 0; first < rows; first += 4)
        for (int column = 0; column < columns; column++) { /* note: gets a GPU thread too */
            int parts[4];
            for (int r = 0; r < 4; r++)
                parts[r] = to[(first + r) * columns + column];
            for (int r = 0; r < 4; r++)
                to[(first + r) * columns + column] = parts[3 - r] + r;
        }
}

static void scores(int *to, int heads, int width, int n)
{
#pragma offload
    for (int h = 0; h < heads; h++) {
        int top = 0;
        for (int t = 0; t < n; t++) { /* note: gets a GPU thread too */
            int dot = 0;
            for (int i = 0; i < width; i++)
                dot += x[h * width + i] * w[(t * heads + h) * width + i];
            to[h * n + t] = dot;
        }
        for (int t = 0; t < n; t++)
            top = to[h * n + t] > top ? to[h * n + t] : top;
        for (int t = 0; t < n; t++)
            to[h * n + t] -= top;
    }
}

static void through_scratch(int *scratch, int n)
{
#pragma offload
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < n; b++) { /* note: gets a GPU thread too */
            for (int c = 0; c < 16; c++)
                scratch[c] = y[(a * n + b) * 16 + c] + c * b;
            for (int c = 0; c < 16; c++)
                y[(a * n + b) * 16 + c] = scratch[15 - c];
        }
}

static void solve_lines(int *to, int lines, int n)
{
#pragma offload
    for (int line = 0; line < lines; line++) {
        for (int k = 1; k < n; k++)
            to[line * n + k] += to[line * n + k - 1] / 3;
        for (int k = n - 2; k >= line; k--)
            to[line * n + k] ^= to[line * n + k + 1] % 1000;
    }
}

static void sum_groups(int **sums, int n, int width)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < width; k++)
            sums[scatter(i) % GROUPS][k] += w[i * width + k]; /* note: through shared memory */
}

int main(int argc, char **argv)
{
    (void)argv;
    int more = argc - 1, *sums[GROUPS];
    for (int k = 0; k < COLUMNS * HEADS * DEPTH; k++)
        w[k] = x[k % (ROWS * DEPTH)] = (int)(scatter(k) % 19) - 9;
    blocked(y, ROWS + more, COLUMNS + more, DEPTH + more);
    entangled(y, ROWS + more, COLUMNS + more);
    SHOW(y);
    scores(y, HEADS + more, DEPTH + more, COLUMNS + more);
    through_scratch(row, 20 + more);
    solve_lines(y, ROWS + more, COLUMNS + more);
    SHOW(y), SHOW(row);
    for (int group = 0; group < GROUPS; group++)
        sums[group] = calloc(DEPTH, sizeof(int));
    sum_groups(sums, COLUMNS * HEADS, DEPTH + more);
    for (int group = 0; group < GROUPS; group++) {
        show("sums", sums[group], DEPTH * sizeof(int));
        free(sums[group]);
    }
}
