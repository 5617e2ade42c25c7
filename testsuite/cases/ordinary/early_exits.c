/* The first iteration to leave wins, and later ones leave no trace, even if they could not run.
 * flags: -O2
 * flags: -O0 -g
 */
#include <limits.h>
#include <stdlib.h>

#include "digest.h"

enum { N = 6000 };
static int x[N], y[N], grid[N / 20][20];

static int find(const int *values, int n, int wanted)
{
#pragma offload
    for (int i = 0; i < n; i++)
        if (values[i] == wanted)
            return i;
    return -1;
}

static long scale_until_negative(int *values, long n)
{
    long i, sum = 0;
#pragma offload
    for (i = 0; i < n && values[i] >= 0; i++)
        sum += values[i] *= 2;
    return sum + i;
}

/* What follows the sentinel would divide by zero, and index far outside. */
static int follow(const int *picks, int *to)
{
    int i = 0;
#pragma offload
    for (; picks[i] != -1; i++)
        if ((to[i] = 100000 / picks[i] + x[picks[i]]) == INT_MIN)
            break;
    return i;
}

static void in_rows(int wanted)
{
    int row, column = -1;
#pragma offload
    for (row = 0; row < N / 20; row++)
        for (column = 0; column < 20; column++) {
            grid[row][column] += row;
            if (grid[row][(column + 19) % 20] == wanted)
                goto found;
        }
    puts("not there");
found:
    printf("%d %d\n", row, column);
    SHOW(grid);
}

static int weighted_choice(long target)
{
    long sum = 0;
    int i, is_done = 0;
#pragma offload
    for (i = 0; i < N && !is_done; i++) {
        sum += x[i];
        if (sum > target)
            is_done = 1;
    }
    printf("%ld\n", sum);
    return i;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        y[i] = x[i] = (int)scatter(i);
    printf("%d %d %d %d\n", find(x, N, x[0]), find(x, N, x[N - 1]), find(x, N, -1),
           find(x, INT_MAX, x[3000]));
    y[4321] = y[5000] = -1;
    printf("%ld\n", scale_until_negative(y, N));
    SHOW(y);
    int *picks = calloc(N, sizeof *picks);
    for (int i = 0; i < N; i++)
        picks[i] = i < 2500 ? 1 + i : i == 2500 ? -1 : i % 2 * 2000000000;
    printf("%d\n", follow(picks, y));
    SHOW(y);
    free(picks);
    in_rows(200);
    in_rows(-1);
    printf("%d\n", weighted_choice(2000000000));
}
