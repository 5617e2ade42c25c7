/* Only a GPU gains from the answer, so a table is read only while one is in use, and not if that
 * has written it.  The answer is kept for as long as the table is resident and unchanged. */
#include "plan/tables.h"

#include <stdlib.h>

#include "base/local.h"
#include "base/settings.h"
#include "coherence/access.h"
#include "memory/allocations.h"
#include "memory/protection.h"

enum { KEPT = 8 };

struct table {
    struct ofl_range range;
    int64_t stride, size; /* as in the expression */
};

struct answers {
    struct {
        struct table table;
        ofl_version version;
        struct ofl_interval values;
    } items[KEPT];
    unsigned turn;
};

static struct ofl_local own_answers = {.size = sizeof(struct answers)};

static int64_t element_at(uintptr_t address, int64_t size)
{
    return size == -4  ? *(const int32_t *)address
           : size == 4 ? *(const uint32_t *)address
                       : *(const int64_t *)address;
}

static struct ofl_interval scan(struct table table)
{
    struct ofl_interval values = {INT64_MAX, INT64_MIN};
    for (uintptr_t at = table.range.lo; at < table.range.hi; at += table.stride) {
        int64_t value = element_at(at, table.size);
        values.lo = value < values.lo ? value : values.lo;
        values.hi = value > values.hi ? value : values.hi;
    }
    return table.size > 0 && values.lo < 0 ? OFL_ANYTHING : values;
}

static bool is_current_on_host(const struct ofl_space *space, struct ofl_range range)
{
    struct ofl_allocation allocation;
    return ofl_allocation_at(range.lo, &allocation) && !allocation.flags &&
           ofl_contains(allocation.range, range) &&
           ofl_is_empty(ofl_first_protected(range, false)) &&
           !(space && ofl_map_any(&space->states, range, OFL_DIRTY));
}

static bool are_same(struct table a, struct table b)
{
    return a.range.lo == b.range.lo && a.range.hi == b.range.hi && a.stride == b.stride &&
           a.size == b.size;
}

static struct ofl_interval recall_or_scan(struct ofl_space *space, struct table table)
{
    struct answers *answers = ofl_local(&own_answers);
    for (int k = 0; space && k < KEPT; k++)
        if (are_same(answers->items[k].table, table) &&
            ofl_is_current(&space->versions, answers->items[k].version))
            return answers->items[k].values;
    if (!is_current_on_host(space, table.range))
        return OFL_ANYTHING;
    struct ofl_interval values = scan(table);
    if (space && ofl_bytes_with(space, table.range, OFL_RESIDENT) == ofl_size(table.range)) {
        ofl_ranges ranges = {0};
        OFL_PUSH(&ranges, table.range);
        unsigned k = answers->turn++ % KEPT;
        answers->items[k].table = table;
        answers->items[k].version = ofl_take_version(&space->versions, ranges);
        answers->items[k].values = values;
    }
    return values;
}

struct ofl_interval ofl_range_of_table(const struct ofl_frame *frame,
                                       const struct offload_expression *e)
{
    struct ofl_interval addresses = frame->values[e->a];
    int64_t size = llabs(e->value), stride = frame->values[e->b].lo;
    enum offload_device device = ofl_settings()->device;
    if (!(frame->space || device == OFFLOAD_GPU || device == OFFLOAD_HYBRID ||
          ofl_device_is_ready()) ||
        ofl_is_nothing(addresses) || addresses.lo < (int64_t)OFL_PAGE ||
        addresses.hi > (int64_t)OFL_ADDRESS_END || stride <= 0 || (addresses.lo | stride) % size)
        return OFL_ANYTHING;
    return recall_or_scan(frame->space,
                          (struct table){{addresses.lo, addresses.hi + size}, stride, e->value});
}
