/* A loop runs in order if an iteration keeps a block, frees an older one, or gets none.
 * stderr: an iteration keeps a block, frees one that is not its own, or runs out of memory
 * report: gpu_iterations == 0
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };

static int *rows[N], failures[N];

int main(int argc, char **argv)
{
    (void)argv;
#pragma offload
    for (int i = 0; i < N; i++) {
        int *row = malloc(sizeof *row);
        *row = i;
        if (i % 100 == 99)
            rows[i] = row;
        else
            free(row);
    }
    printf("%d\n", *rows[199]);
#pragma offload
    for (int i = 0; i < N; i++) {
        int *copy = malloc(sizeof *copy);
        *copy = rows[i] ? *rows[i] : 0;
        failures[i] = *copy;
        free(rows[i]);
        free(copy);
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        char *block = calloc(i == 7 ? (size_t)argc << 62 : 1, 8);
        failures[i] += block ? block[i % 8] : 1;
        free(block);
    }
    printf("%d %d\n", failures[7], failures[99]);
#pragma offload
    for (int i = 0; i < N; i++)
        rows[i] = calloc(1, sizeof(int)); /* warning: outlives its iteration */
#pragma offload
    for (int i = 0; i < N; i++)
        free(rows[i]); /* warning: from before the loop */
}
