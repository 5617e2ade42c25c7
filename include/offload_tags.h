/* Tags: how a run finds out whether its iterations meet in memory.
 *
 * Each granule of the memory in question has a tag, which says who has touched it and how.  Tags
 * are found by address, so aliases meet.  Kernels and CPU threads share this code: the plugin
 * pastes the file into device source, so it includes nothing.
 */
#ifndef OFFLOAD_TAGS_H
#define OFFLOAD_TAGS_H

/* How an access uses its bytes.  Iterations may share them if all have one mode, and that is not
 * EXCLUSIVE. */
enum offload_mode {
    OFFLOAD_MODE_EXCLUSIVE,
    OFFLOAD_MODE_READ,
    OFFLOAD_MODE_ATOMIC,    /* as the user wrote it */
    OFFLOAD_MODE_OVERWRITE, /* a store of which only the last iteration's need be made */
    OFFLOAD_MODE_UPDATE     /* and up: one for each family of updates that commute */
};

/* What a run has found.  Bit FIRST_SITE + k stands for a conflict at site k. */
enum offload_verdict {
    OFFLOAD_VETO = 1,          /* the data is such that the order of the iterations may show */
    OFFLOAD_NEGATIVE_ZERO = 2, /* the same, if a real minimum or maximum comes out as zero */
    OFFLOAD_UPDATES_MEET = 4,
    OFFLOAD_OVERWRITES_MEET = 8,
    OFFLOAD_CONFLICT = 16
};
enum { OFFLOAD_FIRST_SITE = 4, OFFLOAD_MAX_SITES = 28 };

/* In place of a tag's index: the range may be read, but not written. */
#define OFFLOAD_READ_ONLY (~0ULL)

struct offload_tagged_range {
    unsigned long long lo, hi, first_tag; /* host addresses, and the index of the tag for `lo` */
};

/* Its ranges follow it, in rising order. */
struct offload_tags {
    unsigned long long range_count, granule_shift;
    unsigned long long tags_at; /* bytes from this struct */
};

#if defined(OFFLOAD_TAG_FUNCTION)

/* A tag is 0, or the last iteration that came plus one, then a bit for "not the only one", then the
 * mode. */
enum { OFFLOAD_MODE_BITS = 15, OFFLOAD_SHARED = 1 << OFFLOAD_MODE_BITS, OFFLOAD_OWNER_SHIFT = 16 };

/* The tag after the access that would leave `mine` on a fresh granule, or 0 for a conflict. */
OFFLOAD_TAG_FUNCTION unsigned long long offload_next_tag(unsigned long long tag,
                                                         unsigned long long mine)
{
    const unsigned long long mode = mine % OFFLOAD_SHARED;
    const int has_same_mode = tag % OFFLOAD_SHARED == mode;
    if (!tag)
        return mine;
    if (tag >> OFFLOAD_MODE_BITS == mine >> OFFLOAD_MODE_BITS)
        return has_same_mode ? tag : mine - mode + OFFLOAD_MODE_EXCLUSIVE;
    if (!has_same_mode || mode == OFFLOAD_MODE_EXCLUSIVE)
        return 0;
    return (mode == OFFLOAD_MODE_OVERWRITE && mine > tag ? mine : tag) | OFFLOAD_SHARED;
}

OFFLOAD_TAG_FUNCTION unsigned offload_mark_tag(unsigned long long *place, unsigned long long mine)
{
    const unsigned long long mode = mine % OFFLOAD_SHARED;
    /* A write most likely finds its tag fresh, so it does not look first. */
    unsigned long long tag = mode == OFFLOAD_MODE_EXCLUSIVE || mode == OFFLOAD_MODE_OVERWRITE
                                 ? 0
                                 : OFFLOAD_LOAD_TAG(place);
    for (;;) {
        const unsigned long long next = offload_next_tag(tag, mine);
        if (!next)
            return OFFLOAD_CONFLICT;
        const unsigned long long seen = next == tag ? tag : OFFLOAD_SWAP_TAG(place, tag, next);
        if (seen == tag)
            return !(next & OFFLOAD_SHARED)         ? 0
                   : mode == OFFLOAD_MODE_OVERWRITE ? OFFLOAD_OVERWRITES_MEET
                   : mode >= OFFLOAD_MODE_UPDATE    ? OFFLOAD_UPDATES_MEET
                                                    : 0;
        tag = seen;
    }
}

/* The first range that ends after the address, or null. */
OFFLOAD_TAG_FUNCTION const struct offload_tagged_range *
offload_range_after(const struct offload_tags *tags, unsigned long long address)
{
    const struct offload_tagged_range *ranges = (const struct offload_tagged_range *)(tags + 1);
    unsigned long long first = 0, last = tags->range_count;
    while (first < last) {
        const unsigned long long middle = (first + last) / 2;
        if (ranges[middle].hi <= address)
            first = middle + 1;
        else
            last = middle;
    }
    return first < tags->range_count ? ranges + first : 0;
}

OFFLOAD_TAG_FUNCTION unsigned long long *offload_tag_at(const struct offload_tags *tags,
                                                        const struct offload_tagged_range *range,
                                                        unsigned long long address)
{
    return (unsigned long long *)((const char *)tags + tags->tags_at) + range->first_tag +
           ((address >> tags->granule_shift) - (range->lo >> tags->granule_shift));
}

/* Notes an iteration's access to the bytes at a host address, and returns an offload_verdict.
 * Bytes in no range are of no interest, or with `is_confined`, a conflict. */
OFFLOAD_TAG_FUNCTION unsigned offload_track(const struct offload_tags *tags, unsigned long long at,
                                            unsigned long long size, unsigned mode,
                                            unsigned long long iteration, int is_confined)
{
    const unsigned long long end = at + size, mine = (iteration + 1) << OFFLOAD_OWNER_SHIFT | mode;
    unsigned verdict = end < at ? OFFLOAD_CONFLICT : 0;
    while (at < end && !(verdict & OFFLOAD_CONFLICT)) {
        const struct offload_tagged_range *range = offload_range_after(tags, at);
        if (is_confined && (!range || range->lo > at))
            return OFFLOAD_CONFLICT;
        if (!range || range->lo >= end)
            break;
        const unsigned long long lo = at > range->lo ? at : range->lo;
        at = end < range->hi ? end : range->hi;
        if (range->first_tag == OFFLOAD_READ_ONLY) {
            verdict |= mode == OFFLOAD_MODE_READ ? 0 : OFFLOAD_CONFLICT;
            continue;
        }
        unsigned long long *const last = offload_tag_at(tags, range, at - 1);
        unsigned long long *tag = offload_tag_at(tags, range, lo);
        /* A GPU then waits for the two at once. */
        for (; mode == OFFLOAD_MODE_EXCLUSIVE && tag < last; tag += 2) {
            const unsigned long long first = OFFLOAD_SWAP_TAG(tag, 0ULL, mine),
                                     second = OFFLOAD_SWAP_TAG(tag + 1, 0ULL, mine);
            if ((first && first != mine) || (second && second != mine))
                verdict |= offload_mark_tag(tag, mine) | offload_mark_tag(tag + 1, mine);
        }
        for (; tag <= last; tag++)
            verdict |= offload_mark_tag(tag, mine);
    }
    return verdict;
}

/* After an inspector has run: copies to `to`, whose host address is `at`, the granules that no
 * later iteration overwrites. */
OFFLOAD_TAG_FUNCTION void offload_overwrite(const struct offload_tags *tags, unsigned long long at,
                                            char *to, const char *from, unsigned long long size,
                                            unsigned long long iteration)
{
    const unsigned long long granule = 1ULL << tags->granule_shift;
    for (unsigned long long done = 0; done < size; done += granule) {
        const struct offload_tagged_range *range = offload_range_after(tags, at + done);
        if (range && range->lo <= at + done && range->first_tag != OFFLOAD_READ_ONLY &&
            *offload_tag_at(tags, range, at + done) >> OFFLOAD_OWNER_SHIFT > iteration + 1)
            continue;
        for (unsigned long long k = done; k < done + granule && k < size; k++)
            to[k] = from[k];
    }
}

#endif
#endif
