/* A sanitizer comes before this library in the search order, and the C library after. */
#include "base/raw.h"

#include <dlfcn.h>

void *(*ofl_raw_copy)(void *to, const void *from, size_t size);
int (*ofl_raw_compare)(const void *a, const void *b, size_t size);

__attribute__((constructor(101))) static void find_functions(void)
{
    *(void **)&ofl_raw_copy = dlsym(RTLD_NEXT, "memcpy");
    *(void **)&ofl_raw_compare = dlsym(RTLD_NEXT, "memcmp");
}
