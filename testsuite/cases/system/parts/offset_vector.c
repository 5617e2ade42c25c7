#include <stdlib.h>

/* The pointer lies in the block that is allocated first. */
double *vector(long low, long count)
{
    static void *volatile neighbour;
    neighbour = calloc(2 * low, sizeof(double));
    return neighbour ? (double *)calloc(count, sizeof(double)) - low : NULL;
}
