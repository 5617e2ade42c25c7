/* A region with no input is cut only to send its output home early.  On a first run that takes the
 * compiler's word that the host reads it next: here, in a callee and in a caller.
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=equal
 * report: [r["launches"] > r["runs"] for r in regions] == [True, True, False, False]
 * report: bytes_to_host <= 2 * 128 * 10000 + 100
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 10000, WIDTH = 16 };

static long global[ROWS][WIDTH];

static long total(const long *values)
{
    long sum = 0;
    for (int k = 0; k < ROWS * WIDTH; k++)
        sum += values[k];
    return sum;
}

static void fill(long *values)
{
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k < WIDTH; k++)
            values[i * WIDTH + k] = i * k;
}

int main(void)
{
    long *heap = malloc(sizeof global), *scratch = malloc(sizeof global), sum = 0;
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k < WIDTH; k++)
            global[i][k] = i + k;
    printf("%ld\n", total(*global));

    fill(heap);
    for (int k = 0; k < ROWS * WIDTH; k++)
        sum += heap[k];

#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k < WIDTH; k++)
            scratch[i * WIDTH + k] = i - k;
#pragma offload
    for (int i = 0; i < ROWS; i++)
        sum += scratch[i * WIDTH + 3];
    printf("%ld\n", sum + scratch[17]);
    free(heap);
    free(scratch);
    return 0;
}
