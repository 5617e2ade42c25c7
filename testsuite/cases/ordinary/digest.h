/* What these cases print of an array. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t size)
{
    unsigned long digest = 0;
    for (size_t k = 0; k < size; k++)
        digest = digest * 31 + ((const unsigned char *)data)[k];
    printf("%s %lu\n", name, digest);
}

#define SHOW(array) show(#array, array, sizeof(array))

static inline unsigned scatter(unsigned number)
{
    return number * 2654435761U >> 12;
}
