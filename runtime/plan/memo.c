/* Footprints depend on the values, and on the allocations that they lie in.  An allocation with
 * resident bytes cannot end or shrink unless their states change.  So footprints are kept while no
 * state does, provided that each access has found the one allocation that it can mean. */
#include "plan/memo.h"

#include <string.h>

#include "base/local.h"
#include "base/signals.h"
#include "memory/allocations.h"
#include "memory/offsets.h"
#include "memory/stack.h"
#include "plan/footprint.h"
#include "plan/shape.h"

enum { SETS = 128, WAYS = 2, KEPT_LISTS = 8, STORE_WORDS = 1 << 16 };

/* What one access needs, apart from its footprints. */
struct extra {
    uint64_t bounds[2]; /* its kernel arguments, if it has them */
    uintptr_t base;     /* if it takes a whole allocation, or 0 */
};

struct ofl_memo {
    const void *owner;
    uint64_t key, serial;
    struct ofl_interval *values; /* null until they have come twice */

    struct {
        const struct offload_check *items;
        bool hold;
    } lists[KEPT_LISTS];

    const struct ofl_space *space;
    uint64_t changes; /* of its states, at the last run */
    enum { UNTRIED, KEPT, UNFIT } standing;
    ofl_footprints footprints;
    struct extra *extras;
};

/* Their arrays lie in the store.  Once that is full, all are forgotten. */
struct memos {
    struct ofl_memo sets[SETS][WAYS];
    uint64_t serial;
    size_t used;
    bool is_full;
    uint64_t store[STORE_WORDS];
};

static struct ofl_local own_memos = {.size = sizeof(struct memos)};

/* Null if there is no room. */
static void *take_room(size_t bytes)
{
    struct memos *memos = ofl_local(&own_memos);
    size_t words = ofl_divide_up(bytes, sizeof *memos->store);
    memos->is_full |= words > STORE_WORDS - memos->used;
    if (memos->is_full)
        return NULL;
    memos->used += words;
    return memos->store + memos->used - words;
}

static uint64_t key_of(const void *owner, const struct ofl_frame *frame)
{
    uint64_t key = (uintptr_t)owner;
    for (int k = 0; k < frame->summary->expression_count; k++)
        key = (key << 7 | key >> 57) + (uint64_t)frame->values[k].hi;
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
}

struct ofl_memo_ticket ofl_find_memo(const void *owner, const struct ofl_frame *frame)
{
    struct memos *memos = ofl_local(&own_memos);
    if (memos->is_full) {
        memset(memos->sets, 0, sizeof memos->sets);
        memos->used = memos->is_full = 0;
    }
    uint64_t key = key_of(owner, frame);
    size_t size = frame->summary->expression_count * sizeof *frame->values;
    struct ofl_memo *set = memos->sets[(key >> 32) % SETS], *oldest = set;
    for (struct ofl_memo *memo = set; memo < set + WAYS; memo++) {
        if (memo->owner == owner && memo->key == key) {
            if (!memo->values && (memo->values = take_room(size)))
                memcpy(memo->values, frame->values, size);
            if (memo->values && memcmp(memo->values, frame->values, size) == 0)
                return (struct ofl_memo_ticket){memo, memo->serial};
        }
        oldest = memo->serial < oldest->serial ? memo : oldest;
    }
    *oldest = (struct ofl_memo){.owner = owner, .key = key, .serial = ++memos->serial};
    return (struct ofl_memo_ticket){0};
}

/* A signal handler may have run regions since the ticket was given out. */
static struct ofl_memo *memo_of(struct ofl_memo_ticket ticket)
{
    return ticket.memo && ticket.memo->serial == ticket.serial ? ticket.memo : NULL;
}

bool ofl_recall_checks(struct ofl_memo_ticket ticket, const struct ofl_frame *frame,
                       struct offload_checks checks)
{
    struct ofl_memo *memo = memo_of(ticket);
    for (int k = 0; memo && checks.count && k < KEPT_LISTS; k++) {
        if (!memo->lists[k].items) {
            memo->lists[k].items = checks.items;
            memo->lists[k].hold = ofl_hold_by_values(frame, checks);
        }
        if (memo->lists[k].items == checks.items)
            return memo->lists[k].hold;
    }
    return !checks.count;
}

/* Under these, acquiring does more than look at the states. */
static bool has_other_concerns(const struct ofl_space *space)
{
    return space->has_evicted || (ofl_handled_signals & OFL_SIGNAL_BIT(SIGSEGV)) ||
           ofl_is_on_foreign_stack();
}

const ofl_footprints *ofl_recall_footprints(struct ofl_memo_ticket ticket,
                                            const struct ofl_frame *frame, uint64_t *kernel_args)
{
    const struct ofl_memo *memo = memo_of(ticket);
    if (!memo || memo->standing != KEPT || memo->space != frame->space ||
        memo->changes != frame->space->states.changes || has_other_concerns(frame->space))
        return NULL;
    for (int k = 0; k < frame->summary->access_count; k++) {
        const struct extra *extra = &memo->extras[k];
        int kernel_arg = frame->summary->accesses[k].bounds_arg;
        if (extra->base && ofl_may_be_offset(extra->base))
            return NULL;
        if (kernel_arg != OFFLOAD_NONE)
            memcpy(kernel_args + kernel_arg, extra->bounds, sizeof extra->bounds);
    }
    return &memo->footprints;
}

static bool has_one_meaning(struct extra *extra, const struct ofl_frame *frame,
                            const struct offload_access *access)
{
    struct ofl_interval base = ofl_value(frame, access->base);
    struct ofl_range range;
    struct ofl_allocation allocation;
    if (!ofl_is_point(base) || access->object_size)
        return true;
    enum ofl_extent extent = ofl_bounds(frame, access, base.lo, &range);
    if (extent == OFL_NOWHERE || (uintptr_t)base.lo < OFL_PAGE)
        return true;
    if (!ofl_allocation_at(base.lo, &allocation) || allocation.flags)
        return false;
    if (extent == OFL_BOUNDED && ofl_contains(allocation.range, range))
        return true;
    extra->base = base.lo;
    return (extent == OFL_UNBOUNDED || (access->flags & OFFLOAD_INDIRECT)) &&
           !(access->flags & OFFLOAD_BACKWARD) && !ofl_may_be_offset(base.lo) &&
           (extent == OFL_UNBOUNDED || !ofl_is_empty(ofl_intersect(allocation.range, range)));
}

static bool keep(struct ofl_memo *memo, const struct ofl_frame *frame,
                 const ofl_footprints *footprints)
{
    const struct offload_summary *summary = frame->summary;
    size_t bytes = footprints->count * sizeof *footprints->items;
    if (summary->node_count)
        return false;
    if (!memo->extras)
        memo->extras = take_room(summary->access_count * sizeof *memo->extras);
    if (!memo->footprints.items || memo->footprints.capacity < footprints->count)
        memo->footprints =
            (ofl_footprints){.items = take_room(bytes), .capacity = footprints->count};
    if (!memo->extras || !memo->footprints.items)
        return false;
    for (int k = 0; k < summary->access_count; k++) {
        const struct offload_access *access = &summary->accesses[k];
        struct extra *extra = &memo->extras[k];
        *extra = (struct extra){0};
        if (access->bounds_arg != OFFLOAD_NONE)
            memcpy(extra->bounds, frame->kernel_args + access->bounds_arg, sizeof extra->bounds);
        if (!(access->flags & OFFLOAD_BY_VALUE) &&
            (access->base == OFFLOAD_NONE || !has_one_meaning(extra, frame, access)))
            return false;
    }
    for (size_t k = 0; k < footprints->count; k++)
        memo->footprints.items[k] = footprints->items[k];
    memo->footprints.count = footprints->count;
    return true;
}

/* Only once no state has changed from one run to the next is it likely to be of use. */
void ofl_keep_footprints(struct ofl_memo_ticket ticket, const struct ofl_frame *frame,
                         const ofl_footprints *footprints)
{
    struct ofl_memo *memo = memo_of(ticket);
    if (!memo)
        return;
    if (memo->space != frame->space || memo->changes != frame->space->states.changes)
        memo->standing = UNTRIED;
    else if (memo->standing == UNTRIED)
        memo->standing = keep(memo, frame, footprints) ? KEPT : UNFIT;
    memo->space = frame->space;
    memo->changes = frame->space->states.changes;
}
