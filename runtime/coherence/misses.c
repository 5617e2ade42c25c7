/* Four kinds of host code read what a region left on the device.
 *
 *   probes    A few scattered cells, rows or columns.  Each moves alone.  If the same ones are read
 *             after region upon region, the first miss brings them all in one copy.
 *   scans     Misses next to earlier fetches.  The window grows fourfold with each.
 *   columns   Misses a fixed distance apart, perhaps several series by turns.  The third fetches
 *             some of the cells ahead, and each one after it four times as many.
 *   walks     More scattered misses than probes would make.  The window doubles with each: a
 *             small copy costs as much as hundreds of kilobytes.
 *
 * A write miss costs only a map update, and widening costs a round trip, so writes widen late.
 */
#include "coherence/misses.h"

enum {
    EXACT_NEIGHBOURS = 2, /* adjacent misses before fetches widen: the members of a small struct */
    NEAR = 64,            /* bytes from a fetch, if that is more than its size */
    LARGEST_PROBE = 64 << 10, /* beyond which bytes cost more than the copy that they share */
    MOST_COLUMNS = 4,         /* that are read by turns */
    FIRST_AHEAD = 8,
    MOST_AHEAD = 8192,
    FIRST_WINDOW_BITS = 8,
    LAST_WINDOW_BITS = 26,
    EXACT_WRITES = 4096,
    BYTES_PER_EXACT_WRITE = 256, /* of the unit, where that allows more */
    DENSE_READS = 16,
    DENSE_FETCH = 16 << 10,
    /* A fetched probe cannot miss, so a pattern is checked again after this many replays, or once
     * one probe has moved as many bytes as a copy costs. */
    REPLAYS = 64,
    REPLAYED_BYTES = 256 << 10
};

/* Aligned, and twice as large with each step. */
static struct ofl_range window(struct ofl_range range, uint64_t steps)
{
    return ofl_widen(range, (size_t)1 << ofl_min(FIRST_WINDOW_BITS + steps, LAST_WINDOW_BITS));
}

static bool are_equal(struct ofl_footprint a, struct ofl_footprint b)
{
    return a.range.lo == b.range.lo && a.range.hi == b.range.hi && a.period == b.period &&
           a.run == b.run;
}

static struct ofl_pattern *pattern_from(struct ofl_misses *misses, struct ofl_footprint first)
{
    for (int k = 0; k < OFL_PATTERNS; k++)
        if (are_equal(misses->patterns[k].probes[0], first))
            return &misses->patterns[k];
    struct ofl_pattern *oldest = &misses->patterns[misses->turn++ % OFL_PATTERNS];
    *oldest = (struct ofl_pattern){.probes[0] = first};
    return oldest;
}

/* Appends the probes that are expected after the first fetch, or starts to learn them. */
static void replay(struct ofl_misses *misses, struct ofl_footprint first, ofl_footprints *reads)
{
    struct ofl_pattern *pattern = pattern_from(misses, first);
    size_t bytes = 0;
    if (pattern->replayed >= REPLAYED_BYTES)
        pattern->replayed = pattern->confirmed = 0;
    for (int k = 1; k < OFL_PROBES; k++)
        if (pattern->confirmed >> k & 1) {
            OFL_PUSH(reads, pattern->probes[k]);
            bytes = ofl_max(bytes, ofl_bytes_used(&pattern->probes[k]));
        }
    pattern->replayed += ofl_max(bytes, REPLAYED_BYTES / REPLAYS);
    misses->learning = pattern->confirmed ? NULL : pattern;
}

static void learn(struct ofl_pattern *pattern, unsigned number, struct ofl_footprint probe)
{
    if (number >= OFL_PROBES || ofl_bytes_used(&probe) > LARGEST_PROBE)
        return;
    pattern->confirmed |= (uint32_t)are_equal(pattern->probes[number], probe) << number;
    pattern->probes[number] = probe;
}

void ofl_expect_after(struct ofl_misses *misses, struct ofl_footprint fetch, ofl_footprints *reads)
{
    unsigned number = misses->fetches++;
    fetch.flags = OFL_FOOTPRINT_READ;
    if (number == 0)
        replay(misses, fetch, reads);
    else if (misses->learning)
        learn(misses->learning, number, fetch);
}

static bool continues_streak(const struct ofl_misses *misses, struct ofl_range range)
{
    for (unsigned k = 0; k < ofl_min(misses->reads, OFL_STREAKS); k++) {
        const struct ofl_range *streak = &misses->streaks[k];
        size_t reach = ofl_max(ofl_size(*streak), NEAR);
        if (range.lo <= streak->hi + reach && streak->lo <= range.hi + reach)
            return true;
    }
    return false;
}

bool ofl_is_dense_loop(const struct ofl_misses *misses, const void *loop)
{
    for (int k = 0; k < OFL_DENSE_LOOPS; k++)
        if (misses->dense[k] == loop)
            return true;
    return false;
}

static void fail_trial(struct ofl_misses *misses)
{
    if (misses->trial)
        misses->dense[misses->dense_turn++ % OFL_DENSE_LOOPS] = misses->trial;
    misses->trial = NULL;
}

struct ofl_range ofl_plan_write(struct ofl_misses *misses, struct ofl_range range, size_t unit_size)
{
    uint64_t exact = ofl_max(EXACT_WRITES, unit_size / BYTES_PER_EXACT_WRITE);
    if (misses->writes++ < exact)
        return range;
    fail_trial(misses);
    return window(range, 2 * (misses->writes - exact));
}

/* With a stride of 0 if the miss of this number is part of none. */
static struct ofl_column column_of(const struct ofl_misses *misses, unsigned number,
                                   struct ofl_range range)
{
    for (unsigned k = 0; k < number; k++) {
        struct ofl_column column = misses->columns[k];
        if (column.stride && column.next == range.lo &&
            ofl_size(range) <= ofl_min(column.stride, -(uint64_t)column.stride))
            return (struct ofl_column){0, column.stride, ofl_min(4 * column.ahead, MOST_AHEAD)};
    }
    for (unsigned lag = 1; lag <= MOST_COLUMNS && 2 * lag <= number; lag++) {
        uintptr_t last = misses->starts[number - lag], stride = range.lo - last;
        if (last - misses->starts[number - 2 * lag] == stride &&
            ofl_min(stride, -stride) > ofl_size(range) + NEAR)
            return (struct ofl_column){0, (int64_t)stride, FIRST_AHEAD};
    }
    return (struct ofl_column){0};
}

static struct ofl_footprint runs_ahead(struct ofl_column *column, struct ofl_range range,
                                       struct ofl_range limits)
{
    bool rises = column->stride > 0;
    size_t period = rises ? column->stride : -column->stride;
    size_t room = rises ? limits.hi - range.hi : range.lo - limits.lo;
    size_t reach = ofl_min(column->ahead - 1, room / period) * period;
    column->next = rises ? range.lo + reach + period : range.lo - reach - period;
    return (struct ofl_footprint){{range.lo - (rises ? 0 : reach), range.hi + (rises ? reach : 0)},
                                  OFL_FOOTPRINT_READ,
                                  ofl_size(range),
                                  period};
}

struct ofl_footprint ofl_plan_read(struct ofl_misses *misses, struct ofl_range range,
                                   struct ofl_range limits)
{
    bool scans = continues_streak(misses, range) && misses->adjacent++ >= EXACT_NEIGHBOURS;
    unsigned number = misses->reads++;
    if (number < OFL_PROBES) {
        misses->starts[number] = range.lo;
        misses->columns[number] = column_of(misses, number, range);
    }
    if (scans)
        range = window(range, 2 * (uint64_t)(misses->adjacent - 1 - EXACT_NEIGHBOURS));
    else if (number >= OFL_PROBES)
        range = window(range, number - OFL_PROBES);
    if (number >= DENSE_READS || (scans && ofl_size(range) >= DENSE_FETCH))
        fail_trial(misses);
    misses->streaks[number % OFL_STREAKS] = range;
    if (!scans && number < OFL_PROBES && misses->columns[number].stride)
        return runs_ahead(&misses->columns[number], range, limits);
    return (struct ofl_footprint){.range = ofl_intersect(range, limits),
                                  .flags = OFL_FOOTPRINT_READ};
}
