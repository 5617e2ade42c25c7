/* An array that one inner loop fills and another reads is common to the threads of an iteration.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3 OFFLOAD_SHUFFLE=1
 */
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { ROWS = 70, LONGEST = 6000, POINTS = 64 };
static unsigned in[ROWS * LONGEST], out[ROWS * LONGEST], kept[200];

/* Short rows fit in shared memory, and long ones go to an arena. */
static void reverse(int rows, int n)
{
#pragma offload
    for (int r = 0; r < rows; r++) { /* note: share its variable-length array */
        unsigned row[n];
        for (int k = 0; k < n; k++)
            row[k] = in[r * n + k] * 3;
        row[0] += r;
        for (int k = 0; k < n; k++)
            out[r * n + k] = row[n - 1 - k] + row[k / 2];
    }
}

/* The last iteration leaves what it wrote, and the rest stays. */
static void leave_behind(int rows, int n)
{
#pragma offload
    for (int r = 0; r < rows; r++) { /* note: share its 'kept' */
        for (int k = 0; k < n; k++)
            kept[k] = in[r * n + k] + 1;
        for (int k = 1; k < n; k++)
            out[r * n + k] = kept[k - 1] * kept[k];
    }
}

/* One thread fills it, since each element needs the one before. */
static unsigned draw(int rows)
{
    unsigned sum = 0;
#pragma offload
    for (int r = 0; r < rows; r++) { /* note: share its 'draws' */
        unsigned draws[3000], state = r;
        for (int k = 0; k < 3000; k++)
            draws[k] = state = state * 1664525 + (state >> 7) + 1;
        for (int k = 0; k < 3000; k++)
            sum += draws[k] >> (k & 7);
    }
    return sum;
}

/* The strides change from stage to stage. */
static void butterflies(int rows)
{
#pragma offload
    for (int r = 0; r < rows; r++) {
        unsigned a[POINTS];
        for (int k = 0; k < POINTS; k++)
            a[k] = in[r * POINTS + k];
        for (int half = 1; half < POINTS; half *= 2)
            for (int group = 0; group < POINTS / 2 / half; group++) /* note: divide this loop */
                for (int k = 0; k < half; k++) {                    /* note: divide this loop */
                    unsigned low = a[2 * half * group + k], high = a[2 * half * group + half + k];
                    a[2 * half * group + k] = low + high;
                    a[2 * half * group + half + k] = low - high * 3;
                }
        /* Here neighbouring groups overlap. */
        for (int half = 1; half < POINTS / 4; half *= 2)
            for (int group = 0; group < POINTS / 4 / half; group++) /* note: in order */
                for (int k = 0; k <= half; k++)
                    a[half * group + k] = a[half * group + k] * 5 + group;
        for (int k = 0; k < POINTS; k++)
            out[r * POINTS + k] = a[k];
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < ROWS * LONGEST; k++)
        in[k] = kept[k % 200] = scatter(k);
    reverse(ROWS, 19 + argc), SHOW(out);
    reverse(9, 1000 + argc), SHOW(out);
    reverse(3, LONGEST + 1 - argc), SHOW(out);
    leave_behind(ROWS, 100 + argc), SHOW(out), SHOW(kept);
    unsigned sum = draw(3 + argc);
    printf("%ld\n", (long)sum);
    butterflies(4 + argc), SHOW(out);
}
