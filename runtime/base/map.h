/* A map from disjoint address ranges to small values, in logarithmic time.
 * It never calls malloc, so the allocator's hooks can use it.  The caller locks. */
#ifndef OFL_MAP_H
#define OFL_MAP_H

#include "base/range.h"

struct ofl_span {
    struct ofl_range range;
    unsigned value;
};

/* Empty when zeroed. */
struct ofl_map {
    struct ofl_map_node *root, *spare;
    uint64_t changes; /* counts the calls that may have changed it */
    unsigned seed;
    bool keep_apart; /* neighbours with equal values stay separate spans */
};

/* Gives the range a value.  0 removes it. */
void ofl_map_set(struct ofl_map *map, struct ofl_range range, unsigned value);

/* The first span that ends after `at`, and the last that ends at or before it. */
bool ofl_map_next(const struct ofl_map *map, uintptr_t at, struct ofl_span *span);
bool ofl_map_previous(const struct ofl_map *map, uintptr_t at, struct ofl_span *span);

/* Takes from the front of `rest` the longest part with one value, which is 0 in a gap.
 * Returns false when nothing is left.  The map may change between calls. */
bool ofl_map_take(const struct ofl_map *map, struct ofl_range *rest, struct ofl_span *part);

/* Whether any byte of the range has a value with one of these bits. */
bool ofl_map_any(const struct ofl_map *map, struct ofl_range range, unsigned bits);

static inline bool ofl_map_is_empty(const struct ofl_map *map)
{
    return !map->root;
}

void ofl_map_clear(struct ofl_map *map);

#endif
