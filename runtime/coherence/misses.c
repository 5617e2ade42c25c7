/* Three kinds of host code read what a region left on the device.
 *
 *   probes    A few scattered cells.  Each moves alone.  If the same ones are read after region
 *             upon region, the first miss brings them all in one copy.
 *   scans     Misses next to earlier fetches.  The window grows fourfold with each.
 *   walks     More scattered misses than probes would make.  The window grows slowly, so that the
 *             time spent on unwanted bytes keeps pace with that spent waiting for small copies.
 */
#include "coherence/misses.h"

enum {
    EXACT_NEIGHBOURS = 2, /* adjacent misses before fetches widen: the members of a small struct */
    NEAR = 64,            /* bytes from a fetch, if that is more than its size */
    LARGEST_PROBE = 256,
    FIRST_WINDOW_BITS = 8,
    LAST_WINDOW_BITS = 26,
    WALK_MISSES_PER_STEP = 8,
    REPLAYS = 64 /* a fetched probe cannot miss, so a pattern is checked again after this many */
};

struct ofl_range ofl_window(struct ofl_range range, uint64_t steps)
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

size_t ofl_plan_fetch(struct ofl_misses *misses, struct ofl_range range,
                      struct ofl_range fetch[OFL_PROBES])
{
    bool scans = continues_streak(misses, range) && misses->adjacent++ >= EXACT_NEIGHBOURS;
    unsigned number = misses->reads++;
    if (scans)
        range = ofl_window(range, 2 * (uint64_t)(misses->adjacent - 1 - EXACT_NEIGHBOURS));
    else if (number >= OFL_PROBES)
        range = ofl_window(range, (number - OFL_PROBES) / WALK_MISSES_PER_STEP);
    fetch[0] = misses->streaks[number % OFL_STREAKS] = range;
    if (number == 0)
        return replay(misses, fetch);
    if (misses->learning)
        learn(misses->learning, number, range);
    return 1;
}
