/* The time and the memory that a live allocation costs.  Arguments: its size, and how many. */
#include <sys/resource.h>

#include "overhead.h"

static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

static KERNEL void allocate(void **blocks, long count, long size)
{
    for (long k = 0; k < count; k++)
        blocks[k] = malloc(size);
}

static KERNEL void release(void **blocks, long count)
{
    for (long k = 0; k < count; k++)
        free(blocks[k]);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long size = strtol(argv[1], NULL, 10), count = strtol(argv[2], NULL, 10);
    void **blocks = malloc(count * sizeof *blocks);
    double before = peak_bytes(), start = now();
    allocate(blocks, count, size);
    double bytes = peak_bytes() - before;
    release(blocks, count);
    printf("%ld blocks of %ld: malloc and free (ns)\t%g\n", count, size,
           1e9 * (now() - start) / (double)count);
    printf("%ld blocks of %ld: memory for each (bytes)\t%g\n", count, size, bytes / (double)count);
    free(blocks);
    return 0;
}
