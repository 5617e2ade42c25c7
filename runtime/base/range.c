/* Lists of address ranges. */
#include "base/range.h"

#include <stdlib.h>

static int by_start(const void *left, const void *right)
{
    const struct ofl_range *a = left, *b = right;
    return (a->lo > b->lo) - (a->lo < b->lo);
}

void ofl_ranges_merge(ofl_ranges *ranges, size_t gap)
{
    if (ranges->count < 2)
        return;
    qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
    struct ofl_range *last = ranges->items;
    for (size_t k = 1; k < ranges->count; k++) {
        if (ranges->items[k].lo <= last->hi + gap)
            last->hi = ofl_max(last->hi, ranges->items[k].hi);
        else
            *++last = ranges->items[k];
    }
    ranges->count = last - ranges->items + 1;
}

bool ofl_ranges_meet(const ofl_ranges *ranges, struct ofl_range range)
{
    size_t lo = 0, hi = ranges->count;
    while (lo < hi) {
        size_t middle = (lo + hi) / 2;
        if (ranges->items[middle].hi <= range.lo)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo < ranges->count && !ofl_is_empty(ofl_intersect(ranges->items[lo], range));
}
