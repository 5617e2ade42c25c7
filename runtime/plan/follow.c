/* A worklist over (node, pointer) pairs.  A pointer that leads to no allocation, such as a stale
 * link, is dropped: a correct program does not follow it.  But a stale link may also lead to an
 * allocation that has nothing to do with the region, and that is protected or dies meanwhile.  So
 * no read may fault.
 *
 * Once many pointers have led into one large allocation, a pool, they are widened to all of its
 * addresses at their common stride.  One pass over the pool then replaces a visit to each of its
 * nodes. */
#include "plan/follow.h"

#include <stdlib.h>
#include <string.h>

#include "memory/offsets.h"
#include "memory/peek.h"
#include "memory/stack.h"
#include "plan/shape.h"

enum {
    JOIN_GAP = 256, /* less than a page, so the gap between two allocations is always readable */
    MAX_MOVES = 16, /* offsets applied to one pointer before it stands for its whole allocation */
    SMALLEST_POOL = 1 << 16,
    POOLS = 64,
    FEWEST_TO_WIDEN = 1024,
    WIDEN_AT_ONE_IN = 128, /* of a pool's places that have been met */
    READS_PER_STEP = 8     /* a pass reads this many words in the time of one visit */
};

struct item {
    struct ofl_allocation allocation;
    uintptr_t pointer, stride;
    int node, moves;
};

/* What one node has met of a pool. */
struct pool {
    struct ofl_range range;
    uintptr_t pointer, stride; /* all were this plus a multiple of that */
    size_t met;
    int node;
    bool is_widened;
};

struct walk {
    struct ofl_space *space;
    const struct ofl_program *program;
    OFL_ARRAY(struct item) items; /* all that were found; those from `done` on are waiting */
    uint32_t *table;              /* open addressing: an index into items, plus 1 */
    size_t table_size, most_steps;
    struct pool *pools; /* a cache: to forget one costs only time */
    ofl_ranges scanned;
    struct ofl_page_cache memory;
    bool device_has_pointers, stable;
    bool starved; /* it has run out of memory, which must not stop the program */
};

/* Returns the items of an array that has room for one more, or the old ones if the walk starves. */
static void *with_room(struct walk *walk, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity || walk->starved)
        return items;
    void *more = count < INT32_MAX / 2 ? ofl_try_reallocate(items, 2 * count + 8, size) : NULL;
    walk->starved = !more;
    *capacity = more ? 2 * count + 8 : count;
    return more ? more : items;
}

#define TRY_PUSH(walk, array, ...)                                                           \
    do {                                                                                     \
        (array)->items = with_room(walk, (array)->items, (array)->count, &(array)->capacity, \
                                   sizeof *(array)->items);                                  \
        if (!(walk)->starved)                                                                \
            (array)->items[(array)->count++] = (__VA_ARGS__);                                \
    } while (0)

static size_t steps_of(const struct walk *walk)
{
    return walk->items.count + walk->memory.reads / READS_PER_STEP;
}

static bool goes_on(const struct walk *walk)
{
    return !walk->starved && steps_of(walk) <= walk->most_steps;
}

static uintptr_t gcd(uintptr_t a, uintptr_t b)
{
    return b ? gcd(b, a % b) : a;
}

static size_t mix(uintptr_t address, int node)
{
    return (address * 0x9e3779b97f4a7c15U + (size_t)node * 0xbf58476d1ce4e5b9U) >> 32;
}

static uint32_t *find_place(const struct walk *walk, const struct item *item)
{
    /* Neighbours get nearby places, which keeps a large walk in the cache. */
    size_t at = (item->pointer >> 4) + mix(item->pointer >> 9, item->node);
    for (size_t step = 1;; at += step++) {
        uint32_t *place = &walk->table[at & (walk->table_size - 1)];
        if (!*place)
            return place;
        const struct item *old = &walk->items.items[*place - 1];
        if (old->pointer == item->pointer && old->node == item->node &&
            old->stride == item->stride && old->allocation.range.lo == item->allocation.range.lo)
            return place;
    }
}

static void grow_table(struct walk *walk)
{
    free(walk->table);
    walk->table_size = ofl_max(4 * walk->table_size, 64);
    walk->table = ofl_try_reallocate(NULL, walk->table_size, sizeof *walk->table);
    walk->starved |= !walk->table;
    if (!walk->table)
        return;
    memset(walk->table, 0, walk->table_size * sizeof *walk->table);
    for (size_t k = 0; k < walk->items.count; k++)
        *find_place(walk, &walk->items.items[k]) = k + 1;
}

/* The first address in the range that is `pointer` plus a multiple of `stride`. */
static uintptr_t first_in(struct ofl_range range, uintptr_t pointer, uintptr_t stride)
{
    if (!stride)
        return pointer;
    return range.lo + (pointer >= range.lo ? (pointer - range.lo) % stride
                                           : (stride - (range.lo - pointer) % stride) % stride);
}

static struct pool *place_of_pool(const struct walk *walk, struct ofl_range range, int node)
{
    return &walk->pools[mix(range.lo, node) % POOLS];
}

static bool covers(const struct pool *pool, uintptr_t pointer, int node)
{
    uintptr_t distance =
        pointer > pool->pointer ? pointer - pool->pointer : pool->pointer - pointer;
    return pool->is_widened && pool->node == node && pointer > pool->range.lo &&
           pointer < pool->range.hi && distance % pool->stride == 0;
}

static void widen(struct walk *walk, struct item *item)
{
    struct ofl_range range = item->allocation.range;
    if (item->stride || ofl_size(range) < SMALLEST_POOL || walk->items.count < FEWEST_TO_WIDEN)
        return;
    struct pool *pool = place_of_pool(walk, range, item->node);
    if (pool->range.lo != range.lo || pool->range.hi != range.hi || pool->node != item->node)
        *pool = (struct pool){.range = range, .pointer = item->pointer, .node = item->node};
    pool->stride = gcd(llabs((intptr_t)(item->pointer - pool->pointer)), pool->stride);
    pool->is_widened = ++pool->met >= FEWEST_TO_WIDEN && pool->stride &&
                       pool->met * WIDEN_AT_ONE_IN >= ofl_size(range) / pool->stride;
    if (pool->is_widened)
        item->stride = pool->stride;
}

static void add_item(struct walk *walk, struct item item)
{
    const struct ofl_node *node = &walk->program->nodes.items[item.node];
    widen(walk, &item);
    if (!node->flows.count) { /* only its allocation matters */
        if (!node->access_flags)
            return;
        item.stride = 1;
    }
    item.pointer = first_in(item.allocation.range, item.pointer, item.stride);
    if (!walk->starved && 2 * walk->items.count >= walk->table_size)
        grow_table(walk);
    if (walk->starved)
        return;
    uint32_t *place = find_place(walk, &item);
    if (!*place) {
        TRY_PUSH(walk, &walk->items, item);
        *place = walk->items.count;
    }
}

static void scan(struct walk *walk, struct ofl_allocation allocation, uintptr_t pointer,
                 uintptr_t stride, int to)
{
    const struct ofl_node *node = &walk->program->nodes.items[to];
    uintptr_t at = first_in(allocation.range, pointer, stride);
    if (at < allocation.range.lo || (!node->access_flags && !node->flows.count))
        return;
    if (walk->device_has_pointers &&
        ofl_map_any(&walk->space->states, allocation.range, OFL_POINTERS)) {
        ofl_acquire_pointers(walk->space, allocation.range);
        ofl_drop_pages(&walk->memory, allocation.range);
    }
    if (!walk->scanned.count ||
        !ofl_contains(walk->scanned.items[walk->scanned.count - 1], allocation.range))
        TRY_PUSH(walk, &walk->scanned, allocation.range);
    walk->stable &= !(allocation.flags & OFL_ALLOCATION_TRANSIENT);

    const struct pool *last = &(struct pool){0};
    for (; at < allocation.range.hi && allocation.range.hi - at >= sizeof(void *) && goes_on(walk);
         at += stride ? stride : OFL_ADDRESS_END) {
        uintptr_t loaded = ofl_peek_word(&walk->memory, at);
        struct ofl_allocation allocations[3];
        for (struct ofl_offset_search search = {0};
             loaded && ofl_next_offset_allocation(loaded, &search, allocations);)
            add_item(walk, (struct item){*allocations, loaded, 0, to, 0});
        if (!loaded || covers(last, loaded, to))
            continue;
        int count = ofl_allocations_around(loaded, node->backward, allocations);
        for (int k = 0; k < count; k++)
            add_item(walk, (struct item){allocations[k], loaded, 0, to, 0});
        if (count == 1)
            last = place_of_pool(walk, allocations->range, to);
    }
}

static void store(struct walk *walk, struct item item)
{
    for (item.node = 0; item.node < (int)walk->program->nodes.count; item.node++)
        if (walk->program->nodes.items[item.node].loaded)
            add_item(walk, item);
}

static void follow_flow(struct walk *walk, struct item item, const struct offload_flow *flow)
{
    item.pointer += flow->offset;
    item.stride = gcd(item.stride, flow->stride);
    item.moves += flow->offset != 0;
    if (item.moves > MAX_MOVES)
        item.stride = gcd(item.stride, llabs(flow->offset));
    item.node = flow->to;
    if (flow->kind == OFFLOAD_FLOW_MOVE)
        add_item(walk, item);
    else if (flow->kind == OFFLOAD_FLOW_LOAD)
        scan(walk, item.allocation, item.pointer, item.stride, flow->to);
    else
        store(walk, item);
}

/* Allocations are gathered by their footprint flags, so that only allocations alike are joined. */
enum { FLAG_SETS = 2 * OFL_FOOTPRINT_TRANSIENT };

static void gather(struct walk *walk, struct ofl_closure *closure, ofl_ranges by_flags[FLAG_SETS],
                   struct ofl_allocation allocation, unsigned flags, int node)
{
    TRY_PUSH(walk, &by_flags[flags | ofl_footprint_flags_of_allocation(allocation.flags)],
             allocation.range);
    if (node != OFFLOAD_NONE && node < closure->node_count) {
        TRY_PUSH(walk, &closure->by_node[node], allocation.range);
        return;
    }
    for (int write = 0; write < 2; write++)
        if (flags & (write ? OFL_FOOTPRINT_WRITE : OFL_FOOTPRINT_READ))
            TRY_PUSH(walk, &closure->by_callees[write], allocation.range);
}

static void join_footprints(struct walk *walk, ofl_ranges *allocations, unsigned flags,
                            ofl_footprints *footprints)
{
    ofl_ranges_merge(allocations, 0);
    size_t first = footprints->count;
    for (size_t k = 0; k < allocations->count; k++) {
        struct ofl_footprint *last =
            footprints->count > first ? &footprints->items[footprints->count - 1] : NULL;
        /* The stack between two objects changes with no guard, so it must not become resident. */
        if (last && allocations->items[k].lo - last->range.hi <= JOIN_GAP &&
            !ofl_is_on_stack(last->range.hi)) {
            last->range.hi = allocations->items[k].hi;
            last->flags |= OFL_FOOTPRINT_LOOSE;
        } else {
            TRY_PUSH(walk, footprints,
                     (struct ofl_footprint){.range = allocations->items[k], .flags = flags});
        }
    }
    free(allocations->items);
}

static void collect(struct walk *walk, const ofl_roots *roots, struct ofl_closure *closure)
{
    ofl_ranges by_flags[FLAG_SETS] = {0};
    for (size_t k = 0; k < walk->items.count; k++) {
        const struct item *item = &walk->items.items[k];
        unsigned flags = ofl_footprint_flags(walk->program->nodes.items[item->node].access_flags);
        if (flags)
            gather(walk, closure, by_flags, item->allocation, flags, item->node);
    }
    for (const struct ofl_root *root = roots->items; root < roots->items + roots->count; root++)
        if (root->kind == OFL_ROOT_GLOBAL)
            gather(walk, closure, by_flags,
                   (struct ofl_allocation){root->range, root->allocation_flags}, root->node,
                   OFFLOAD_NONE);
    for (unsigned flags = 0; flags < FLAG_SETS; flags++)
        join_footprints(walk, &by_flags[flags], flags, &closure->footprints);
    for (int k = 0; k < closure->node_count; k++)
        ofl_ranges_merge(&closure->by_node[k], 0);
    ofl_ranges_merge(&closure->by_callees[0], 0);
    ofl_ranges_merge(&closure->by_callees[1], 0);
}

static void cover_all(ofl_ranges *ranges)
{
    free(ranges->items);
    *ranges = (ofl_ranges){0};
    OFL_PUSH(ranges, OFL_EVERYWHERE);
}

/* Then checks for overlap fail and the data fits on no device, so the loop runs on the host. */
static void reach_everything(struct ofl_closure *closure)
{
    for (int k = 0; k < closure->node_count; k++)
        cover_all(&closure->by_node[k]);
    cover_all(&closure->by_callees[0]);
    cover_all(&closure->by_callees[1]);
    closure->footprints.count = 0;
    OFL_PUSH(&closure->footprints,
             (struct ofl_footprint){.range = OFL_EVERYWHERE,
                                    .flags = OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE |
                                             OFL_FOOTPRINT_POINTERS | OFL_FOOTPRINT_LOOSE});
}

bool ofl_follow(struct ofl_space *space, const struct ofl_program *program, const ofl_roots *roots,
                size_t most_steps, struct ofl_closure *closure)
{
    struct walk walk = {
        .space = space, .program = program, .most_steps = most_steps, .stable = true};
    walk.pools = ofl_allocate(POOLS, sizeof *walk.pools);
    closure->node_count = program->parts.items[0].summary->node_count;
    closure->by_node = ofl_allocate(closure->node_count, sizeof *closure->by_node);
    walk.device_has_pointers = space && ofl_map_any(&space->states, OFL_EVERYWHERE, OFL_POINTERS);
    for (const struct ofl_root *root = roots->items; root < roots->items + roots->count; root++) {
        struct ofl_allocation allocation = {root->range, root->allocation_flags};
        if (root->kind == OFL_ROOT_POINTER)
            add_item(&walk, (struct item){allocation, root->pointer, root->stride, root->node, 0});
        else if (root->kind == OFL_ROOT_TABLE)
            scan(&walk, allocation, root->pointer, root->stride, root->node);
    }
    for (size_t done = 0; done < walk.items.count && goes_on(&walk); done++) {
        const struct ofl_node *node = &program->nodes.items[walk.items.items[done].node];
        for (size_t k = 0; k < node->flows.count; k++)
            follow_flow(&walk, walk.items.items[done], &node->flows.items[k]);
    }
    closure->steps = steps_of(&walk);
    ofl_close_page_cache(&walk.memory);
    free(walk.table);
    free(walk.pools);
    if (closure->steps <= most_steps)
        collect(&walk, roots, closure);
    free(walk.items.items);
    if (walk.starved)
        reach_everything(closure);
    if (walk.starved || closure->steps > most_steps)
        walk.scanned.count = 0;

    ofl_ranges_merge(&walk.scanned, JOIN_GAP);
    for (size_t k = 0; space && k < walk.scanned.count; k++)
        ofl_acquire_pointers(space, walk.scanned.items[k]);
    /* With nothing scanned there is nothing to watch, and an allocation's death would go unseen. */
    bool watched = walk.stable && walk.scanned.count;
    closure->scanned = walk.scanned;
    return watched;
}
