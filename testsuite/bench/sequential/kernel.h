/* What the kernels share.  Each is a plain sequential program that prints one checksum. */
#ifndef KERNEL_H
#define KERNEL_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel's size, or the first argument in its place. */
static inline int size_from(int argc, char **argv, int usual)
{
    char *end = NULL;
    long size = argc > 1 ? strtol(argv[1], &end, 10) : usual;
    if (size < 4 || size > 1 << 24 || (end && *end)) {
        fprintf(stderr, "usage: %s [a size from 4 to %d]\n", argv[0], 1 << 24);
        exit(2);
    }
    return (int)size;
}

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("calloc");
        exit(1);
    }
    return memory;
}

/* Numbers in [0, 1) with no pattern that matters. */
static inline void *numbers(size_t count, unsigned seed)
{
    double *a = allocate(count, sizeof *a);
    for (size_t i = 0; i < count; i++) {
        unsigned x = ((unsigned)i + seed * 7919U) * 2654435761U;
        a[i] = ((x ^ x >> 15) * 2246822519U >> 8) / 16777216.0;
    }
    return a;
}

static inline void print_checksum(const void *array, size_t count)
{
    const double *a = array;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(a[i]) * (double)(1 + i % 7);
    printf("%.12e\n", sum);
}

#endif
