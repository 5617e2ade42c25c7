/* Lanes divide between loops at several depths, whichever is long.  All values are whole numbers.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=1
 */
#include <assert.h>

#include "../ordinary/digest.h"

enum { MOST = 600, ROOM = 24, CELLS = 6 };
static int x[3 * MOST * 20], y[3 * MOST], z[3 * MOST], total, count[CELLS];
static double at[CELLS * ROOM][3], force[CELLS * ROOM][3];

/* A reduction within a reduction, a store between them, and a sum that the points share. */
static void weigh(int heads, int n, int width)
{
#pragma offload
    for (int h = 0; h < heads; h++) {
        int top = -1000, sum = h;
        for (int t = 0; t < n; t++) { /* note: divide this loop among them */
            int dot = t;
            for (int i = 0; i < width; i++) /* note: divide this loop among them */
                dot += x[(h * n + t) * width + i] * (i + 1);
            y[h * n + t] = dot;
            top = dot > top ? dot : top;
            sum += dot;
            total += dot & 3;
        }
        for (int i = 0; i < width; i++)
            z[h * width + i] = top + sum;
        for (int t = 0; t < n; t++) /* note: for one iteration of the loop inside it */
            for (int i = 0; i < width; i++)
                z[h * width + i] += (y[h * n + t] & 7) * x[(h * n + t) * width + i];
    }
}

/* Every row adds to all the rows before it, so only atomic updates make the rows parallel. */
static void spread_back(int batches, int n, int width, int *restrict to, const int *restrict from)
{
#pragma offload
    for (int b = 0; b < batches; b++)
        for (int t = 0; t < n; t++) /* note: gets a GPU thread too */
            for (int before = 0; before <= t; before++)
                for (int i = 0; i < width; i++) {
                    to[(b * n + t) * width + i] += from[(b * n + before) * width + i];
                    to[(b * n + before) * width + i] += from[(b * n + t) * width + i] * 3;
                }
}

static void push(int cells)
{
#pragma offload
    for (int c = 0; c < cells; c++)
        for (int n = 0; n < 3; n++) {
            int other = (c + n) % cells;
            assert(other >= 0);
            for (int a = c * ROOM; a < c * ROOM + count[c]; a++) /* note: divide this loop */
                for (int b = other * ROOM; b < other * ROOM + count[other]; b++) {
                    double d[3], r2 = 0;
                    for (int m = 0; m < 3; m++)
                        d[m] = at[a][m] - at[b][m], r2 += d[m] * d[m];
                    if (r2 < 30)
                        for (int m = 0; m < 3; m++)
                            force[a][m] += d[m] * r2;
                }
        }
}

int main(int argc, char **argv)
{
    static const int sizes[][2] = {{0, 20},  {1, 600}, {3, 300}, {17, 0},
                                   {19, 33}, {600, 1}, {300, 20}};
    (void)argv;
    for (int k = 0; k < 3 * MOST * 20; k++)
        x[k] = (int)(scatter(k) % 19) - 9;
    for (int k = 0; k < 7; k++) {
        weigh(2 + argc, sizes[k][0], sizes[k][1]);
        SHOW(y), SHOW(z), printf("%ld\n", (long)total);
    }
    spread_back(1 + argc, 17 + argc, 20 + argc, z, x);
    SHOW(z);
    for (int c = 0; c < CELLS; c++)
        count[c] = (int)(scatter(c) % ROOM) * (c != 2);
    for (int k = 0; k < CELLS * ROOM * 3; k++)
        at[k / 3][k % 3] = scatter(k) % 9;
    push(CELLS + 1 - argc);
    SHOW(force);
}
