/* Single host accesses, and the block operations that the device can do in the host's place. */
#include "coherence/access.h"

#include "memory/files.h"
#include "memory/heap.h"
#include "memory/units.h"

/* Below this, doing it on the host and uploading later costs no more than a call to the driver. */
#define SMALLEST_ON_DEVICE OFL_KIB

#define SMALLEST_LIMIT (64 * OFL_KIB)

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

/* Whether the access needs no action.  If so, remembers how far that holds. */
static bool is_clear(struct ofl_space *space, struct ofl_range range, bool write)
{
    if (ofl_is_known_clear(space, range, write))
        return true;
    int resident = offload_v1_resident;
    offload_v1_resident = 0;
    pthread_mutex_lock(&space->lock);
    struct ofl_span around = neighbourhood(&space->states, range.lo);
    if (write) {
        struct ofl_span scanned = neighbourhood(&space->scanned, range.lo);
        around = (struct ofl_span){ofl_intersect(around.range, scanned.range),
                                   around.value | scanned.value};
    }
    bool clear = !(around.value & (write ? ~0U : OFL_DIRTY)) && ofl_contains(around.range, range);
    if (clear)
        space->clear[write][space->clear_turn++ % OFL_CLEAR_RANGES] = around.range;
    pthread_mutex_unlock(&space->lock);
    offload_v1_resident = resident;
    return clear;
}

bool ofl_is_untouched(struct ofl_range range)
{
    return is_clear(ofl_own_space, range, true);
}

/* The allocation that holds the range, beyond which a window would take unrelated data. */
static struct ofl_range limits_of(struct ofl_range range)
{
    struct ofl_range unit;
    bool known = ofl_heap_block(range.lo, &unit) || ofl_global_at(range.lo, &unit);
    /* Small blocks, such as a matrix's rows or a list's nodes, go with their neighbours. */
    return known && ofl_contains(unit, range) && ofl_size(unit) >= SMALLEST_LIMIT
               ? unit
               : (struct ofl_range){0, OFL_ADDRESS_END};
}

static void miss_on_read(struct ofl_space *space, struct ofl_range range)
{
    struct ofl_range ranges[OFL_PROBES];
    struct ofl_use reads[OFL_PROBES];
    size_t count = ofl_plan_fetch(&space->misses, range, ranges);
    ranges[0] = ofl_intersect(ranges[0], limits_of(range));
    for (size_t k = 0; k < count; k++)
        reads[k] = (struct ofl_use){.range = ranges[k], .flags = OFL_USE_READ};
    ofl_host_acquire(space, &(ofl_uses){reads, count, count});
}

static void miss_on_write(struct ofl_space *space, struct ofl_range range)
{
    struct ofl_range limits = limits_of(range);
    struct ofl_range taken =
        ofl_plan_write(&space->misses, range, limits.lo ? ofl_size(limits) : 0);
    if (!ofl_contains(range, taken))
        ofl_host_acquire_range(space, ofl_intersect(taken, limits), OFL_USE_WRITE);
}

void ofl_touch(struct ofl_range range, unsigned use_flags, const char *site)
{
    bool write = use_flags & OFL_USE_WRITE;
    if (ofl_is_empty(range) || is_clear(ofl_own_space, range, write))
        return;
    range.hi = ofl_min(range.hi, OFL_ADDRESS_END);
    struct ofl_space *space = ofl_enter_space(site);
    bool overwrites = (use_flags & OFL_USE_EXACT) && !(use_flags & OFL_USE_READ);
    if (!overwrites && ofl_map_any(&space->states, range, OFL_DIRTY))
        miss_on_read(space, range);
    if (write && ofl_map_any(&space->states, range, OFL_RESIDENT))
        miss_on_write(space, range);
    ofl_host_acquire_range(space, range, use_flags);
    ofl_leave_space(space);
}

size_t ofl_bytes_with(const struct ofl_space *space, struct ofl_range rest, unsigned mark)
{
    size_t bytes = 0;
    for (struct ofl_span part; ofl_map_take(&space->states, &rest, &part);)
        bytes += part.value & mark ? ofl_size(part.range) : 0;
    return bytes;
}

/* Memory that may not stay on the device is never there between regions, so a destination that is
 * at least partly resident is safe to leave dirty. */
static bool is_mostly(const struct ofl_space *space, struct ofl_range range, unsigned mark)
{
    return ofl_bytes_with(space, range, mark) > ofl_size(range) / 2;
}

bool ofl_copy_on_device(struct ofl_range to, uintptr_t from, const char *site)
{
    struct ofl_range source = {from, from + ofl_size(to)};
    struct ofl_unit unit;
    if (ofl_size(to) < SMALLEST_ON_DEVICE || !ofl_is_empty(ofl_intersect(to, source)) ||
        ofl_is_untouched(source))
        return false;
    struct ofl_space *space = ofl_enter_space(site);
    struct ofl_use both[] = {
        {.range = source, .flags = OFL_USE_READ},
        {.range = to, .flags = OFL_USE_WRITE | OFL_USE_EXACT | OFL_USE_POINTERS},
    };
    ofl_uses uses = {both, 2, 2};
    bool worthwhile = is_mostly(space, source, OFL_RESIDENT) &&
                      (is_mostly(space, to, OFL_RESIDENT) ||
                       (is_mostly(space, source, OFL_DIRTY) && ofl_unit_at(to.lo, &unit) &&
                        !(unit.flags & OFL_UNIT_TRANSIENT)));
    bool done = worthwhile && ofl_device_acquire(space, &uses);
    if (done) {
        space->device->copy(space->compute_stream, ofl_mirror(space, to.lo),
                            ofl_mirror(space, from), ofl_size(to));
        ofl_device_commit(space, &uses);
    }
    ofl_leave_space(space);
    return done;
}

bool ofl_fill_on_device(struct ofl_range to, int byte, const char *site)
{
    if (ofl_size(to) < SMALLEST_ON_DEVICE || ofl_is_untouched(to))
        return false;
    struct ofl_space *space = ofl_enter_space(site);
    struct ofl_use use = {.range = to, .flags = OFL_USE_WRITE | OFL_USE_EXACT | OFL_USE_POINTERS};
    ofl_uses uses = {&use, 1, 1};
    bool done = is_mostly(space, to, OFL_RESIDENT) && ofl_device_acquire(space, &uses);
    if (done) {
        space->device->fill(space->compute_stream, ofl_mirror(space, to.lo), byte, ofl_size(to));
        ofl_device_commit(space, &uses);
    }
    ofl_leave_space(space);
    return done;
}
