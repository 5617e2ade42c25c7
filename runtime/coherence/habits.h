/* What host code does to a large allocation between two regions, when that is much.  It moves
 * nothing itself. */
#ifndef OFL_HABITS_H
#define OFL_HABITS_H

#include "coherence/footprint.h"

enum { OFL_HABITS = 16 };

/* What the host has taken from the device, to read or to write. */
struct ofl_haul {
    struct ofl_range hull;
    size_t bytes;
    unsigned misses;
};

struct ofl_habit {
    struct ofl_range allocation;
    uintptr_t first_miss;
    uint64_t interval; /* in which it was last seen */
    struct ofl_haul read, written;
    unsigned replays;
};

/* Empty when zeroed. */
struct ofl_habits {
    struct ofl_habit items[OFL_HABITS];
    unsigned turn;
};

/* The record of the allocation in this interval between regions, for a miss at `address`.  If that
 * is the first, and was the first before, it appends what the host went on to take then. */
struct ofl_habit *ofl_find_habit(struct ofl_habits *habits, uint64_t interval,
                                 struct ofl_range allocation, uintptr_t address,
                                 ofl_footprints *expected);

/* Counts a miss, and what it took. */
void ofl_add_to_haul(struct ofl_haul *haul, const struct ofl_footprint *taken);

/* What to take for a write to the range: itself, or a block if the writes so far lie close. */
struct ofl_range ofl_block_for_write(const struct ofl_habit *habit, struct ofl_range range);

#endif
