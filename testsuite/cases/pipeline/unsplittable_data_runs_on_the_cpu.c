/* A gather needs its whole array.  A triangle fits at first, and the CPU takes the rest.
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_MEMORY_LIMIT=6M
 * stderr: :22: this region runs on the CPU, because its data does not fit.*OFFLOAD_MEMORY_LIMIT
 * stderr: :26: this region runs on the CPU, because its data does not fit
 * report: regions[0]["gpu_iterations"] == 0
 * report: 0 < regions[1]["gpu_iterations"] == 4000 - regions[1]["cpu_iterations"] < 4000
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4000, ROW = 400 };

int main(void)
{
    long *big = malloc(sizeof *big * ROWS * ROW), *index = malloc(sizeof *index * ROWS);
    long gathered = 0, sum = 0;
    for (int i = 0; i < ROWS * ROW; i++)
        big[i] = i % 101;
    for (int i = 0; i < ROWS; i++)
        index[i] = i * 7919L * 13 % (ROWS * ROW);

#pragma offload
    for (int i = 0; i < ROWS; i++)
        gathered += big[index[i]];

#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k <= i; k += 1000)
            sum += big[k * ROW] * i;
    printf("%ld %ld\n", gathered, sum);
    free(big);
    free(index);
    return 0;
}
