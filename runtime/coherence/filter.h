/* A space's filter, which compiled guards read to skip the runtime.  offload_abi.h gives its
 * layout.  Only the space's owner reads it. */
#ifndef OFL_FILTER_H
#define OFL_FILTER_H

#include "base/map.h"
#include "offload_guard_abi.h"

struct ofl_filter {
    unsigned char *marks;
    bool in_use[OFFLOAD_FILTER_SIZE / OFL_PAGE]; /* by page of `marks` */
    unsigned char background;                    /* the marks of every address */
    bool is_full;
    long cost;     /* of the marking since the last wipe, in guards that get through */
    long patience; /* how many more may do so before the next */
};

/* False, with ofl_device_error set, if there is no memory. */
bool ofl_open_filter(struct ofl_filter *filter);
void ofl_close_filter(struct ofl_filter *filter);

/* From now on the host must ask before it writes the range, and if `dirty`, before it reads it. */
void ofl_watch(struct ofl_filter *filter, struct ofl_range range, bool dirty);

/* Sets every mark.  Any thread that holds the space's lock may. */
void ofl_fill_filter(struct ofl_filter *filter);

/* Takes all marks away.  The caller then watches what is still to be watched. */
void ofl_wipe_filter(struct ofl_filter *filter);

/* Of wiping it and watching again, with no copy, in guards that get through. */
long ofl_cost_of_refresh(const struct ofl_filter *filter);

/* Whether every address of the range has the mark, as it must if the range is watched. */
bool ofl_is_marked(const struct ofl_filter *filter, struct ofl_range range, unsigned mark);

/* Whether the range is short, and no address of it has the mark. */
static inline bool ofl_passes_filter(const struct ofl_filter *filter, struct ofl_range range,
                                     unsigned mark)
{
    enum { MOST_PAGES = 16 };
    uintptr_t page = range.lo >> OFFLOAD_FILTER_SHIFT, last = range.hi >> OFFLOAD_FILTER_SHIFT;
    if (last - page > MOST_PAGES)
        return false;
    while (!(filter->marks[page % OFFLOAD_FILTER_SIZE] & mark))
        if (page++ == last)
            return true;
    return false;
}

/* Whether the string, of at most `limit` bytes, is short and may be read as it is. */
static inline bool ofl_string_passes_filter(const struct ofl_filter *filter, const char *text,
                                            size_t limit)
{
    enum { LONGEST = 64 }; /* the C library finds the end of a longer one sooner */
    if (!text || !ofl_passes_filter(filter, ofl_range_at(text, 0), OFFLOAD_MARK_READ))
        return false;
    for (size_t k = 0; k < LONGEST; k++)
        if (k == limit || !text[k])
            return true;
    return false;
}

#endif
