/* Three kinds of host code read what a region left on the device.
 *
 *   probes    A few scattered cells.  Each moves alone.  If the same ones are read after region
 *             upon region, the first miss brings them all in one copy.
 *   scans     Misses next to earlier fetches.  The window grows fourfold with each.
 *   walks     More scattered misses than probes would make.  The window doubles with each: a
 *             small copy costs as much as hundreds of kilobytes.
 *
 * A write miss costs only a map update, and widening costs a round trip, so writes widen late.
 */
#include "coherence/misses.h"

enum {
    EXACT_NEIGHBOURS = 2, /* adjacent misses before fetches widen: the members of a small struct */
    NEAR = 64,            /* bytes from a fetch, if that is more than its size */
    LARGEST_PROBE = 256,
    FIRST_WINDOW_BITS = 8,
    LAST_WINDOW_BITS = 26,
    EXACT_WRITES = 4096,
    BYTES_PER_EXACT_WRITE = 256, /* of the unit, where that allows more */
    DENSE_READS = 16,
    DENSE_FETCH = 16 << 10,
    REPLAYS = 64 /* a fetched probe cannot miss, so a pattern is checked again after this many */
};

/* Aligned, and twice as large with each step. */
static struct ofl_range window(struct ofl_range range, uint64_t steps)
{
    return ofl_widen(range, (size_t)1 << ofl_min(FIRST_WINDOW_BITS + steps, LAST_WINDOW_BITS));
}

static bool are_equal(struct ofl_range a, struct ofl_range b)
{
    return a.lo == b.lo && a.hi == b.hi;
}

static struct ofl_pattern *pattern_from(struct ofl_misses *misses, struct ofl_range first)
{
    for (int k = 0; k < OFL_PATTERNS; k++)
        if (are_equal(misses->patterns[k].probes[0], first))
            return &misses->patterns[k];
    struct ofl_pattern *oldest = &misses->patterns[misses->turn++ % OFL_PATTERNS];
    *oldest = (struct ofl_pattern){.probes[0] = first};
    return oldest;
}

/* Appends the probes that are expected after the first miss, or starts to learn them. */
static size_t replay(struct ofl_misses *misses, struct ofl_range fetch[OFL_PROBES])
{
    struct ofl_pattern *pattern = pattern_from(misses, fetch[0]);
    size_t count = 1;
    if (pattern->replays++ == REPLAYS)
        pattern->replays = pattern->confirmed = 0;
    for (int k = 1; k < OFL_PROBES; k++)
        if (pattern->confirmed >> k & 1)
            fetch[count++] = pattern->probes[k];
    misses->learning = count == 1 ? pattern : NULL;
    return count;
}

static void learn(struct ofl_pattern *pattern, unsigned number, struct ofl_range probe)
{
    if (number >= OFL_PROBES || ofl_size(probe) > LARGEST_PROBE)
        return;
    pattern->confirmed |= (uint32_t)are_equal(pattern->probes[number], probe) << number;
    pattern->probes[number] = probe;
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

size_t ofl_plan_fetch(struct ofl_misses *misses, struct ofl_range range,
                      struct ofl_range fetch[OFL_PROBES])
{
    bool scans = continues_streak(misses, range) && misses->adjacent++ >= EXACT_NEIGHBOURS;
    unsigned number = misses->reads++;
    if (scans)
        range = window(range, 2 * (uint64_t)(misses->adjacent - 1 - EXACT_NEIGHBOURS));
    else if (number >= OFL_PROBES)
        range = window(range, number - OFL_PROBES);
    if (number >= DENSE_READS || (scans && ofl_size(range) >= DENSE_FETCH))
        fail_trial(misses);
    fetch[0] = misses->streaks[number % OFL_STREAKS] = range;
    if (number == 0)
        return replay(misses, fetch);
    if (misses->learning)
        learn(misses->learning, number, range);
    return 1;
}
