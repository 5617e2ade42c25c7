/* An append beyond its array is found, and never made.
 * run: OFFLOAD_DEVICE=gpu
 * fails: the access to 'kept' on line \d+ is at .*, outside the allocation
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 20000 };

int main(int argc, char **argv)
{
    (void)argv;
    int *kept = calloc(argc * N / 8, sizeof *kept), count = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (i % 3 == 0)
            kept[count++] = i;
    printf("%d\n", kept[count / 4]);
    free(kept);
}
