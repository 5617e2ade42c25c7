/* The C library's own memcpy and memcmp, for the program's memory.  A range may hold bytes that the
 * program must not touch, such as an allocator's headers, and a sanitizer's versions would object.
 */
#ifndef OFL_RAW_H
#define OFL_RAW_H

#include <stddef.h>

extern void *(*ofl_raw_copy)(void *to, const void *from, size_t size);
extern int (*ofl_raw_compare)(const void *a, const void *b, size_t size);

#endif
