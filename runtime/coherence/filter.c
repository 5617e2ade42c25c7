/* Marks are set when data goes to the device, and are not taken away when it leaves: other bytes of
 * the page, or of one with the same index, may still need them.  A stale mark costs a call, so the
 * filter is made afresh once enough guards have got through to pay for that. */
#include "coherence/filter.h"

#include <string.h>

#include "device/device.h"
#include "memory/heap.h"

/* What marking costs, against a guard that gets through.  A wipe may come with a small copy. */
enum {
    PAGES_PER_GUARD = 8,
    GUARDS_PER_RANGE = 32,
    GUARDS_PER_WIPE = 8192,
    GUARDS_PER_BARE_WIPE = 256
};

bool ofl_open_filter(struct ofl_filter *filter)
{
    if (!(filter->marks = ofl_pages_for_device(OFFLOAD_FILTER_SIZE)))
        return false;
    filter->patience = filter->cost = GUARDS_PER_WIPE;
    if (!ofl_heap_is_tracked()) { /* then any block may reach as far as resident data */
        filter->background = OFFLOAD_MARK_BLOCK;
        memset(filter->marks, filter->background, OFFLOAD_FILTER_SIZE);
    }
    return true;
}

void ofl_close_filter(struct ofl_filter *filter)
{
    if (filter->marks)
        ofl_unmap_pages(filter->marks, OFFLOAD_FILTER_SIZE);
}

static struct ofl_range pages_of(struct ofl_range range)
{
    uintptr_t first = range.lo >> OFFLOAD_FILTER_SHIFT;
    uintptr_t end = ((range.hi - 1) >> OFFLOAD_FILTER_SHIFT) + 1;
    return (struct ofl_range){first, ofl_min(end, first + OFFLOAD_FILTER_SIZE)};
}

static void mark_pages(struct ofl_filter *filter, struct ofl_range pages, unsigned char marks)
{
    for (size_t count; pages.lo < pages.hi; pages.lo += count) {
        size_t first = pages.lo % OFFLOAD_FILTER_SIZE;
        unsigned char *at = filter->marks + first;
        count = ofl_min(ofl_size(pages), OFL_PAGE - first % OFL_PAGE);
        filter->in_use[first / OFL_PAGE] = true;
        if (marks & OFFLOAD_MARK_READ) /* that is all of them */
            memset(at, marks, count);
        else
            for (size_t k = 0; k < count; k++)
                at[k] |= marks;
    }
}

void ofl_watch(struct ofl_filter *filter, struct ofl_range range, bool dirty)
{
    struct ofl_range block;
    if (ofl_is_empty(range))
        return;
    if (ofl_heap_block(range.lo, &block))
        mark_pages(filter, pages_of((struct ofl_range){block.lo, block.lo + 1}),
                   OFFLOAD_MARK_BLOCK);
    range.lo -= ofl_min(range.lo, OFFLOAD_FILTER_REACH);
    mark_pages(filter, pages_of(range),
               OFFLOAD_MARK_BLOCK | OFFLOAD_MARK_WRITE | (dirty ? OFFLOAD_MARK_READ : 0));
    filter->cost += (long)(GUARDS_PER_RANGE + ofl_size(pages_of(range)) / PAGES_PER_GUARD);
}

void ofl_fill_filter(struct ofl_filter *filter)
{
    mark_pages(filter, (struct ofl_range){0, OFFLOAD_FILTER_SIZE},
               OFFLOAD_MARK_BLOCK | OFFLOAD_MARK_WRITE | OFFLOAD_MARK_READ);
    filter->is_full = true;
}

void ofl_wipe_filter(struct ofl_filter *filter)
{
    for (size_t k = 0; k < sizeof filter->in_use; k++)
        if (filter->in_use[k])
            memset(filter->marks + k * OFL_PAGE, filter->background, OFL_PAGE);
    memset(filter->in_use, 0, sizeof filter->in_use);
    filter->cost = GUARDS_PER_WIPE;
    filter->is_full = false;
}

long ofl_cost_of_refresh(const struct ofl_filter *filter)
{
    return GUARDS_PER_BARE_WIPE + filter->cost - GUARDS_PER_WIPE;
}

bool ofl_is_marked(const struct ofl_filter *filter, struct ofl_range range, unsigned mark)
{
    for (struct ofl_range pages = pages_of(range); pages.lo < pages.hi; pages.lo++)
        if (!(filter->marks[pages.lo % OFFLOAD_FILTER_SIZE] & mark))
            return false;
    return true;
}
