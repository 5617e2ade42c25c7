/* A table of counts bounds what a region touches of its cells.  So the ghost cells that the host
 * refills never go to the GPU, and a count that grows is seen, whoever has changed it.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_MEMORY_LIMIT=8M
 * stderr: 'to' on line .* may overlap 'counts'
 * report: regions[0]["bytes_to_device"] <= 1.1 * 256 * 32 * 8
 */
#include <stdlib.h>

#include "../ordinary/digest.h"

enum { CELLS = 256, GHOSTS = 768, ROOM = 32, STEPS = 6 };

struct cell {
    short kind;
    unsigned count;
};

static int count[CELLS + GHOSTS], items[(CELLS + 2) * ROOM];
static struct cell cells[CELLS];
static double at[(CELLS + GHOSTS) * ROOM], speed[(CELLS + 2) * ROOM];

static __attribute__((noipa)) void move(int n, const int *counts, double *places)
{
#pragma offload
    for (int c = 0; c < n; c++)
        for (int k = 0; k < counts[c]; k++)
            places[c * ROOM + k] += c + k;
}

static __attribute__((noipa)) void push(int n, const struct cell *all, double *speeds)
{
#pragma offload
    for (int c = 0; c < n; c++)
        for (int k = 1; k <= (int)all[c].count; k++)
            speeds[c * ROOM + k] += k;
}

/* Its stores may change the table, and here do. */
static __attribute__((noipa)) void fill(int n, const int *counts, int *to)
{
#pragma offload
    for (int c = 0; c < n; c++)
        for (int k = 0; k < counts[c * ROOM]; k++)
            to[c * ROOM + k] = k ? c : ROOM;
}

int main(void)
{
    for (int step = 0; step < STEPS; step++) {
        for (int repeat = 0; repeat < 3; repeat++)
            move(CELLS, count, at);
        for (int ghost = CELLS; ghost < CELLS + GHOSTS; ghost++)
            at[ghost * ROOM + step] = at[ghost % CELLS * ROOM];
        count[step * 7] = step - 1;
        count[CELLS - 1] = 6 * step;
    }
    SHOW(at);
    for (int step = 0; step < STEPS; step++) {
        push(CELLS, cells, speed);
        push(CELLS, cells, speed);
#pragma offload
        for (int c = 0; c < CELLS; c++)
            cells[c].count += c == CELLS - 1 ? 9 : c % 3;
        if (step % 2)
            SHOW(cells);
    }
    SHOW(speed);
    for (int c = 0; c < CELLS; c++)
        items[c * ROOM] = c % 2;
    fill(CELLS, items, items);
    SHOW(items);
}
