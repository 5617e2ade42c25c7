/* The range map, against a flat array. */
#include <stdlib.h>

#include "base/map.h"
#include "unit.h"

enum { SIZE = 300, STEPS = 5000 };

START_TEST(agrees_with_a_flat_array_and_joins_equal_neighbours)
{
    struct ofl_map map = {0};
    unsigned flat[SIZE] = {0}, seed = 1;
    for (int step = 0; step < STEPS; step++) {
        uintptr_t lo = rand_r(&seed) % SIZE, hi = ofl_min(SIZE, lo + rand_r(&seed) % 40);
        unsigned value = rand_r(&seed) % 3;
        ofl_map_set(&map, (struct ofl_range){lo, hi}, value);
        for (uintptr_t at = lo; at < hi; at++)
            flat[at] = value;

        struct ofl_range rest = {0, SIZE};
        bool same = true;
        for (struct ofl_span part; ofl_map_take(&map, &rest, &part);) {
            for (uintptr_t at = part.range.lo; at < part.range.hi; at++)
                same &= flat[at] == part.value;
            same &= part.range.hi == SIZE || flat[part.range.hi] != part.value;
        }
        ck_assert_msg(same, "step %d", step);
    }
}
END_TEST

START_TEST(can_keep_neighbours_apart)
{
    struct ofl_map map = {.keep_apart = true};
    struct ofl_span span;
    ofl_map_set(&map, (struct ofl_range){10, 20}, 1);
    ofl_map_set(&map, (struct ofl_range){20, 30}, 1);
    ck_assert(ofl_map_next(&map, 20, &span));
    ck_assert_uint_eq(span.range.lo, 20);
    ck_assert(ofl_map_previous(&map, 25, &span));
    ck_assert_uint_eq(span.range.hi, 20);
    ck_assert(!ofl_map_next(&map, 30, &span));
}
END_TEST

UNIT_TESTS(agrees_with_a_flat_array_and_joins_equal_neighbours, can_keep_neighbours_apart)
