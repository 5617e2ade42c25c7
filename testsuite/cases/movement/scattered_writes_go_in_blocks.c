/* After each region, host code reads cells all over the array, and refills its end piece by piece.
 * Half-way, it goes on to other cells.  Each pattern takes a dozen copies to learn, and then one
 * each way in a step, or two if the array crosses the edge of a staging buffer.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and copies_to_host < 20 * 4 and copies_to_device <= 20 * 2 + 1
 */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1000, GHOSTS = 200, ROOM = 32, USED = 10, STEPS = 20 };

static __attribute__((noipa)) void move(int *slots, int to, int from)
{
    slots[to] = slots[from] + 1;
}

int main(void)
{
    int *slots = calloc((CELLS + GHOSTS) * ROOM, sizeof *slots);
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < (CELLS + GHOSTS) * ROOM; i++)
            slots[i] += i % 5;
        int shift = step < STEPS / 2 ? 0 : ROOM + 3;
        for (int g = 0; g < GHOSTS; g++)
            for (int k = 0; k < USED; k++)
                move(slots, (CELLS + g) * ROOM + k, 4 * g * ROOM + k + shift);
    }
    long sum = 0;
    for (int i = 0; i < (CELLS + GHOSTS) * ROOM; i++)
        sum += (long)slots[i] * (i % 13);
    printf("%ld\n", sum);
    free(slots);
    return 0;
}
