/* Ranges of addresses, and growable arrays of them and of anything else. */
#ifndef OFL_RANGE_H
#define OFL_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/message.h"

#define OFL_KIB ((size_t)1 << 10)
#define OFL_MIB ((size_t)1 << 20)
#define OFL_PAGE (4 * OFL_KIB)
#define OFL_ADDRESS_END ((uintptr_t)1 << 47)

/* A growable array, empty when zeroed.  Its owner frees `items`. */
#define OFL_ARRAY(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define OFL_PUSH(array, ...)                                                        \
    do {                                                                            \
        if ((array)->count == (array)->capacity) {                                  \
            (array)->capacity = 2 * (array)->capacity + 8;                          \
            (array)->items = ofl_reallocate((array)->items, (array)->capacity,      \
                                            sizeof(__typeof__((array)->items[0]))); \
        }                                                                           \
        (array)->items[(array)->count++] = (__VA_ARGS__);                           \
    } while (0)

struct ofl_range {
    uintptr_t lo, hi; /* [lo, hi) */
};

#define OFL_EVERYWHERE ((struct ofl_range){0, OFL_ADDRESS_END})

typedef OFL_ARRAY(struct ofl_range) ofl_ranges;

static inline uint64_t ofl_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t ofl_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The runtime does not link with the math library. */
static inline double ofl_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double ofl_greater(double a, double b)
{
    return a > b ? a : b;
}

static inline uint64_t ofl_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

/* The end saturates, so any size is safe. */
static inline struct ofl_range ofl_range_at(const void *address, size_t size)
{
    uintptr_t lo = (uintptr_t)address;
    return (struct ofl_range){lo, lo + ofl_min(size, UINTPTR_MAX - lo)};
}

static inline bool ofl_is_empty(struct ofl_range range)
{
    return range.lo >= range.hi;
}

static inline size_t ofl_size(struct ofl_range range)
{
    return ofl_is_empty(range) ? 0 : range.hi - range.lo;
}

static inline struct ofl_range ofl_intersect(struct ofl_range a, struct ofl_range b)
{
    return (struct ofl_range){ofl_max(a.lo, b.lo), ofl_min(a.hi, b.hi)};
}

static inline bool ofl_contains(struct ofl_range outer, struct ofl_range inner)
{
    return outer.lo <= inner.lo && inner.hi <= outer.hi;
}

/* The smallest range that holds `range` and ends on multiples of the power of two `unit`. */
static inline struct ofl_range ofl_widen(struct ofl_range range, size_t unit)
{
    return (struct ofl_range){range.lo & ~(unit - 1), (range.hi + unit - 1) & ~(unit - 1)};
}

/* Sorts, and joins ranges that overlap or are at most `gap` bytes apart. */
void ofl_ranges_merge(ofl_ranges *ranges, size_t gap);

/* Of merged lists.  The caller frees the items of the result. */
size_t ofl_ranges_size(const ofl_ranges *ranges);
ofl_ranges ofl_ranges_without(const ofl_ranges *ranges, const ofl_ranges *holes);

/* Whether a merged list meets the range. */
bool ofl_ranges_meet(const ofl_ranges *ranges, struct ofl_range range);
bool ofl_range_lists_meet(const ofl_ranges *a, const ofl_ranges *b);

#endif
