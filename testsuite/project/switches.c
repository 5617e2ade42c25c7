/* A loop that is a region only through a switch: auto, or that of the directive. */
#include <stdio.h>

enum { COUNT = 100000 };

static long numbers[COUNT];

int main(void)
{
#ifdef _OPENMP
#pragma omp parallel for
#elif defined _OPENACC
#pragma acc parallel loop
#endif
    for (long i = 0; i < COUNT; i++)
        numbers[i] = i;
    printf("%ld\n", numbers[COUNT - 1]);
}
