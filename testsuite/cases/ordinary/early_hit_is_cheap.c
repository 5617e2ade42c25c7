/* A search pays for the part of its range that it gets to.
 * report: 0 < gpu_iterations and bytes_to_device < 8 << 20
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 26 };

int main(void)
{
    int *values = calloc(N, sizeof *values), i;
    values[5000] = 1;
#pragma offload
    for (i = 0; i < N; i++)
        if (values[i])
            break;
    printf("%d\n", i);
    free(values);
}
