/* Loops with hundreds of accesses, as a solver has that works on small blocks, are found where the
 * blocks lie apart, and stay in order where they do not.
 * flags: -O1 -fplugin-arg-offload-auto -fplugin-arg-offload-report
 * report: gpu_iterations >= 4 * 3000
 */
#include <stdio.h>
#include <stdlib.h>

enum { PLANES = 4, LINES = 3000, BLOCK = 128 };

#define FOUR(step, k) step(k) step((k) + 1) step((k) + 2) step((k) + 3)
#define SIXTEEN(step, k) FOUR(step, k) FOUR(step, (k) + 4) FOUR(step, (k) + 8) FOUR(step, (k) + 12)
#define HALF(step, k) \
    SIXTEEN(step, k) SIXTEEN(step, (k) + 16) SIXTEEN(step, (k) + 32) SIXTEEN(step, (k) + 48)
#define EACH(step) HALF(step, 0) HALF(step, 64)

static unsigned blocks[PLANES][LINES][BLOCK];

static void eliminate(unsigned *block, const unsigned *pivot)
{
#define SUBTRACT(k) block[k] -= 3 * pivot[(k)*7 % BLOCK];
    EACH(SUBTRACT)
}

static void across_planes(void)
{
    for (int plane = 1; plane < PLANES; plane++) /* note: more than 10000 pairs */
        for (int line = 0; line < LINES; line++) /* note: runs in parallel */
            eliminate(blocks[plane][line], blocks[plane - 1][line]);
}

static void along_lines(void)
{
    for (int line = 1; line < LINES; line++) /* note: more than 10000 pairs */
        eliminate(blocks[0][line], blocks[0][line - 1]);
}

/* The last word of each block is the first of the next. */
static void overlapping(unsigned *words)
{
    for (int line = 0; line < LINES; line++) {
        unsigned *block = words + line * (BLOCK - 1);
#define MIX(k) block[k] = 5 * block[k] + line; /* note: another iteration reads */
        EACH(MIX)
    }
}

/* Each read of the scratch row must be shown to follow a write. */
static void through_scratch(unsigned *restrict row)
{
#pragma offload
    for (int line = 0; line < LINES; line++)
        for (int plane = 0; plane < PLANES; plane++) {
#define KEEP(k) row[plane * BLOCK + (k)] = blocks[plane][line][k] + (k);
#define REVERSE(k) blocks[plane][line][k] = row[plane * BLOCK + BLOCK - 1 - (k)];
            EACH(KEEP)
            EACH(REVERSE)
        }
}

int main(void)
{
    unsigned *words = &blocks[0][0][0], state = 1, sum = 0,
             *row = malloc(sizeof *row * PLANES * BLOCK);
    for (int k = 0; k < PLANES * LINES * BLOCK; k++)
        words[k] = state = state * state + 12345;
    along_lines();
    overlapping(words);
    through_scratch(row);
    across_planes();
    for (int k = 0; k < PLANES * LINES * BLOCK; k++)
        sum = sum * sum + (sum ^ words[k]);
    printf("%u %u\n", sum, row[5]);
    free(row);
}
