/* What to fetch when the host reads bytes that only the device has.  It moves nothing itself. */
#ifndef OFL_MISSES_H
#define OFL_MISSES_H

#include "coherence/habits.h"

enum { OFL_PROBES = 32, OFL_PATTERNS = 8, OFL_STREAKS = 4, OFL_DENSE_LOOPS = 16 };

/* The small reads that followed one first miss, the last time it happened. */
struct ofl_pattern {
    struct ofl_footprint probes[OFL_PROBES];
    uint32_t confirmed; /* bit k: probe k was the same the time before */
    size_t replayed;    /* bytes at stake since it was checked */
};

/* Misses a fixed distance apart. */
struct ofl_column {
    uintptr_t next; /* where it will miss again if it goes on */
    int64_t stride;
    size_t ahead; /* the runs that the last miss fetched */
};

/* Empty when zeroed. */
struct ofl_misses {
    unsigned reads, writes;                /* since the last region */
    unsigned fetches;                      /* the same, with those of loops */
    unsigned adjacent;                     /* of those reads, the ones next to an earlier fetch */
    struct ofl_range streaks[OFL_STREAKS]; /* the latest fetches */
    uintptr_t starts[OFL_PROBES];          /* of the first read misses */
    struct ofl_column columns[OFL_PROBES]; /* that each of those was found to be part of */
    struct ofl_pattern patterns[OFL_PATTERNS], *learning;
    unsigned turn;

    /* A loop that may touch little of its range is left to miss, unless it has missed much before.
     */
    const void *trial, *dense[OFL_DENSE_LOOPS];
    unsigned dense_turn;

    uint64_t interval; /* counts the regions */
    struct ofl_habits habits;
};

/* A region has run. */
static inline void ofl_restart_misses(struct ofl_misses *misses)
{
    misses->reads = misses->writes = misses->adjacent = misses->fetches = 0;
    misses->trial = NULL;
    misses->interval++;
}

/* Counts a read miss, and returns what to fetch for it.  That holds `range`, and lies within
 * `limits`. */
struct ofl_footprint ofl_plan_read(struct ofl_misses *misses, struct ofl_range range,
                                   struct ofl_range limits);

/* Notes a fetch, and appends the reads that are expected to follow it. */
void ofl_expect_after(struct ofl_misses *misses, struct ofl_footprint fetch, ofl_footprints *reads);

/* Counts a write miss in a unit of this size, and returns what to take from the device. */
struct ofl_range ofl_plan_write(struct ofl_misses *misses, struct ofl_range range,
                                size_t unit_size);

bool ofl_is_dense_loop(const struct ofl_misses *misses, const void *loop);

#endif
