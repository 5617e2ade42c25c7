/* Single host accesses. */
#include "coherence/access.h"

#include <stdlib.h>
#include <string.h>

#include "base/signals.h"
#include "coherence/review.h"
#include "memory/files.h"
#include "memory/heap.h"

#define SMALLEST_LIMIT (64 * OFL_KIB)
#define SMALLEST_HABIT (16 * OFL_KIB)

enum { BYTES_PER_GUARD = 4 }; /* that host code touches, in data that it has asked for */

/* The longest range around `at` that has one value in the map. */
static struct ofl_span neighbourhood(const struct ofl_map *map, uintptr_t at)
{
    struct ofl_span span, gap = {{0, UINTPTR_MAX}, 0};
    if (ofl_map_next(map, at, &span)) {
        if (span.range.lo <= at)
            return span;
        gap.range.hi = span.range.lo;
    }
    if (ofl_map_previous(map, at, &span))
        gap.range.lo = span.range.hi;
    return gap;
}

bool ofl_find_clear(struct ofl_space *space, struct ofl_range range, bool write)
{
    /* Once all the places for answers are taken, a new one would only push out another. */
    if (!ofl_is_empty(space->clear.ranges[write][OFL_CLEAR_RANGES - 1]) &&
        ofl_passes_filter(&space->filter, range, write ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ))
        return true;
    OFL_HOLD_SIGNALS;
    pthread_mutex_lock(&space->lock);
    struct ofl_span around = neighbourhood(&space->states, range.lo);
    if (write) {
        struct ofl_span scanned = neighbourhood(&space->scanned, range.lo);
        around = (struct ofl_span){ofl_intersect(around.range, scanned.range),
                                   around.value | scanned.value};
    }
    bool clear = !(around.value & (write ? ~0U : OFL_DIRTY)) && ofl_contains(around.range, range);
    if (clear) {
        struct ofl_range *known = space->clear.ranges[write];
        memmove(known + 1, known, (OFL_CLEAR_RANGES - 1) * sizeof *known);
        *known = around.range;
    }
    pthread_mutex_unlock(&space->lock);
    return clear;
}

static bool is_device_idle(struct ofl_space *space)
{
    return space->order.settled == space->order.logged ||
           space->device->has_passed(ofl_fence_at(space, space->order.logged));
}

static void refresh_filter(struct ofl_space *space)
{
    ofl_wipe_filter(&space->filter);
    for (struct ofl_span span = {0}; ofl_map_next(&space->states, span.range.hi, &span);)
        ofl_watch(&space->filter, span.range, span.value & OFL_DIRTY);
    for (struct ofl_span span = {0}; ofl_map_next(&space->scanned, span.range.hi, &span);)
        ofl_watch(&space->filter, span.range, false);
    space->filter.patience = space->filter.cost;
}

void ofl_relieve_filter(uintptr_t address, bool write, const char *site)
{
    struct ofl_space *space = ofl_enter_space(site);
    struct ofl_range page =
        ofl_widen((struct ofl_range){address, address + 1}, 1 << OFFLOAD_FILTER_SHIFT);
    page.hi += OFFLOAD_FILTER_REACH;
    bool is_marked = ofl_map_any(&space->states, page, write ? OFL_RESIDENT : OFL_DIRTY);
    if ((is_marked || space->filter.is_full) && is_device_idle(space)) {
        ofl_await_kernels(space); /* so that the ledger knows */
        if (is_marked)
            ofl_host_acquire_range(space, page,
                                   OFL_FOOTPRINT_READ | (write ? OFL_FOOTPRINT_WRITE : 0));
    }
    refresh_filter(space);
    ofl_leave_space(space);
    ofl_review_residency();
}

/* Empty if it is not known. */
static struct ofl_range allocation_of(struct ofl_range range)
{
    struct ofl_range unit;
    bool known = ofl_heap_block(range.lo, &unit) || ofl_global_at(range.lo, &unit);
    return known && ofl_contains(unit, range) ? unit : (struct ofl_range){0, 0};
}

/* Beyond the allocation a window would take unrelated data.  But small blocks, such as a matrix's
 * rows or a list's nodes, go with their neighbours. */
static struct ofl_range limits_of(struct ofl_range allocation)
{
    return ofl_size(allocation) >= SMALLEST_LIMIT ? allocation : OFL_EVERYWHERE;
}

void ofl_host_acquire_ahead(struct ofl_space *space, ofl_footprints *footprints)
{
    for (size_t k = 0, given = footprints->count; k < given; k++)
        if (ofl_needs_download(space, &footprints->items[k]))
            ofl_expect_after(&space->misses, footprints->items[k], footprints);
    ofl_host_acquire(space, footprints);
}

/* Null unless the allocation is large enough. */
static struct ofl_habit *habit_at(struct ofl_space *space, struct ofl_range range,
                                  struct ofl_range allocation, ofl_footprints *expected)
{
    struct ofl_misses *misses = &space->misses;
    if (ofl_size(allocation) < SMALLEST_HABIT)
        return NULL;
    return ofl_find_habit(&misses->habits, misses->interval, allocation, range.lo, expected);
}

/* The host is about to work on these, and their pages' marks would send each access here. */
static void unmark(struct ofl_space *space, const ofl_footprints *taken)
{
    size_t bytes = 0;
    for (size_t k = 0; k < taken->count; k++)
        bytes += taken->items[k].period ? 0 : ofl_size(taken->items[k].range);
    if ((long)(bytes / BYTES_PER_GUARD) > ofl_cost_of_refresh(&space->filter))
        refresh_filter(space);
}

static void miss_on_read(struct ofl_space *space, struct ofl_range range)
{
    ofl_footprints taken = {0};
    struct ofl_range allocation = allocation_of(range), limits = limits_of(allocation);
    struct ofl_habit *habit = habit_at(space, range, allocation, &taken);
    struct ofl_footprint read = ofl_plan_read(&space->misses, range, limits);
    if (habit)
        ofl_add_to_haul(&habit->read, &read);
    ofl_expect_after(&space->misses, read, &taken);
    OFL_PUSH(&taken, read);
    ofl_host_acquire(space, &taken);
    unmark(space, &taken);
    free(taken.items);
}

/* The range itself has been taken. */
static void miss_on_write(struct ofl_space *space, struct ofl_range range)
{
    ofl_footprints taken = {0};
    struct ofl_range allocation = allocation_of(range), limits = limits_of(allocation);
    struct ofl_habit *habit = habit_at(space, range, allocation, &taken);
    struct ofl_footprint block = {
        .range = ofl_intersect(
            ofl_plan_write(&space->misses, range, limits.lo ? ofl_size(limits) : 0), limits),
        .flags = OFL_FOOTPRINT_WRITE};
    if (habit && ofl_contains(range, block.range))
        block.range = ofl_block_for_write(habit, range);
    if (habit)
        ofl_add_to_haul(&habit->written, &block);
    if (!ofl_contains(range, block.range))
        OFL_PUSH(&taken, block);
    ofl_host_acquire(space, &taken);
    unmark(space, &taken);
    free(taken.items);
}

void ofl_touch(struct ofl_range range, unsigned footprint_flags, const char *site)
{
    bool write = footprint_flags & OFL_FOOTPRINT_WRITE;
    if (ofl_is_empty(range) || ofl_is_clear(ofl_own_space, range, write))
        return;
    range.hi = ofl_min(range.hi, OFL_ADDRESS_END);
    struct ofl_space *space = ofl_enter_space(site);
    bool overwrites =
        (footprint_flags & OFL_FOOTPRINT_EXACT) && !(footprint_flags & OFL_FOOTPRINT_READ);
    if (!overwrites && ofl_map_any(&space->states, range, OFL_DIRTY))
        miss_on_read(space, range);
    bool misses_write = write && ofl_map_any(&space->states, range, OFL_RESIDENT);
    ofl_host_acquire_range(space, range, footprint_flags);
    if (misses_write) /* last, or its window would come back over what fread has already written */
        miss_on_write(space, range);
    ofl_leave_space(space);
}

size_t ofl_bytes_with(const struct ofl_space *space, struct ofl_range rest, unsigned mark)
{
    size_t bytes = 0;
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);)
        bytes += part.value & mark ? ofl_size(part.range) : 0;
    return bytes;
}
