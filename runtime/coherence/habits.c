/* Writes that lie close take blocks, which grow fourfold.  And what many misses have taken once is
 * taken at the first miss from then on, so it comes in one transfer, and goes back in one. */
#include "coherence/habits.h"

enum {
    MANY_READS = 4,    /* each is a copy */
    MANY_WRITES = 256, /* each is only a call, and a span in the map */
    READ_SPREAD = 2,   /* how many times larger than the bytes that were taken their hull may be */
    WRITE_SPREAD = 8,
    GROWTH = 4,
    REPLAYS = 64 /* what has been taken cannot miss, so a habit is learned afresh after these */
};

static bool is_dense(const struct ofl_haul *haul, unsigned many, size_t spread)
{
    return haul->misses >= many && ofl_size(haul->hull) <= spread * haul->bytes;
}

static void replay(struct ofl_haul *haul, bool is_habit, unsigned flags, ofl_footprints *expected)
{
    if (is_habit)
        OFL_PUSH(expected, (struct ofl_footprint){.range = haul->hull, .flags = flags});
    else
        *haul = (struct ofl_haul){0};
}

struct ofl_habit *ofl_find_habit(struct ofl_habits *habits, uint64_t interval,
                                 struct ofl_range allocation, uintptr_t address,
                                 ofl_footprints *expected)
{
    struct ofl_habit *found = NULL;
    for (struct ofl_habit *habit = habits->items; habit < habits->items + OFL_HABITS; habit++) {
        if (habit->allocation.lo != allocation.lo || habit->allocation.hi != allocation.hi)
            continue;
        if (habit->interval == interval)
            return habit;
        if (habit->first_miss == address)
            found = habit;
    }
    if (!found || ++found->replays > REPLAYS) {
        found = found ? found : &habits->items[habits->turn++ % OFL_HABITS];
        *found = (struct ofl_habit){.allocation = allocation, .first_miss = address};
    }
    found->interval = interval;
    replay(&found->read, is_dense(&found->read, MANY_READS, READ_SPREAD), OFL_FOOTPRINT_READ,
           expected);
    replay(&found->written, is_dense(&found->written, MANY_WRITES, WRITE_SPREAD),
           OFL_FOOTPRINT_WRITE, expected);
    return found;
}

void ofl_add_to_haul(struct ofl_haul *haul, const struct ofl_footprint *taken)
{
    struct ofl_range range = taken->range;
    haul->hull = haul->misses++ ? (struct ofl_range){ofl_min(haul->hull.lo, range.lo),
                                                     ofl_max(haul->hull.hi, range.hi)}
                                : range;
    haul->bytes = ofl_min(haul->bytes + ofl_bytes_used(taken), ofl_size(haul->hull));
}

struct ofl_range ofl_block_for_write(const struct ofl_habit *habit, struct ofl_range range)
{
    struct ofl_range block = habit->written.hull;
    size_t reach = (GROWTH - 1) * ofl_size(block);
    if (!is_dense(&habit->written, MANY_WRITES, WRITE_SPREAD) || range.lo > block.hi + reach ||
        range.hi + reach < block.lo)
        return range;
    if (range.hi > block.hi)
        block.hi = ofl_max(range.hi, block.hi + reach);
    if (range.lo < block.lo)
        block.lo = ofl_min(range.lo, block.lo - ofl_min(reach, block.lo));
    return ofl_intersect(block, habit->allocation);
}
