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

size_t ofl_ranges_size(const ofl_ranges *ranges)
{
    size_t size = 0;
    for (size_t k = 0; k < ranges->count; k++)
        size += ofl_size(ranges->items[k]);
    return size;
}

ofl_ranges ofl_ranges_without(const ofl_ranges *ranges, const ofl_ranges *holes)
{
    ofl_ranges left = {0};
    size_t next = 0;
    for (size_t k = 0; k < ranges->count; k++) {
        struct ofl_range rest = ranges->items[k];
        while (next < holes->count && holes->items[next].hi <= rest.lo)
            next++;
        for (size_t h = next; h < holes->count && holes->items[h].lo < rest.hi; h++) {
            if (holes->items[h].lo > rest.lo)
                OFL_PUSH(&left, (struct ofl_range){rest.lo, holes->items[h].lo});
            rest.lo = holes->items[h].hi;
        }
        if (!ofl_is_empty(rest))
            OFL_PUSH(&left, rest);
    }
    return left;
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

bool ofl_range_lists_meet(const ofl_ranges *a, const ofl_ranges *b)
{
    const ofl_ranges *few = a->count < b->count ? a : b, *many = few == a ? b : a;
    for (size_t k = 0; k < few->count; k++)
        if (ofl_ranges_meet(many, few->items[k]))
            return true;
    return false;
}
