/* Keeps the closures that this thread found last.  One is good while its roots are the same and
 * no pointer that was followed for it has been written. */
#include "plan/closure.h"

#include <stdlib.h>
#include <string.h>

#include "base/local.h"
#include "plan/follow.h"

enum { KEPT = 256 }; /* a multigrid has one for each region at each level */

struct entry {
    const struct ofl_program *program;
    const struct ofl_space *space; /* null if it is not to be reused */
    uint64_t pointer_epoch;
    ofl_roots roots;
    struct ofl_closure closure;
    bool is_of_former_summary; /* of the frame whose summary was replaced last */
};

struct cache {
    struct entry entries[KEPT];
    unsigned turn;
};

static void clear_entry(struct entry *entry)
{
    for (int k = 0; k < entry->closure.node_count; k++)
        free(entry->closure.by_node[k].items);
    free(entry->closure.by_node);
    free(entry->closure.apart);
    free(entry->closure.by_callees[0].items);
    free(entry->closure.by_callees[1].items);
    free(entry->closure.footprints.items);
    free(entry->closure.scanned.items);
    free(entry->roots.items);
    *entry = (struct entry){0};
}

static void clear_cache(void *cache)
{
    for (int k = 0; k < KEPT; k++)
        clear_entry(&((struct cache *)cache)->entries[k]);
}

static bool is_current(const struct entry *entry, const struct ofl_space *space)
{
    return space && entry->space == space && entry->pointer_epoch == space->pointer_epoch;
}

static bool has_roots(const struct entry *entry, const ofl_roots *roots)
{
    return entry->roots.count == roots->count &&
           (!roots->count ||
            memcmp(entry->roots.items, roots->items, roots->count * sizeof *roots->items) == 0);
}

static struct ofl_local own_cache = {.size = sizeof(struct cache), .clear = clear_cache};

static struct entry *current_entry(const struct ofl_frame *frame, const struct ofl_program *program,
                                   const ofl_roots *roots)
{
    struct cache *cache = ofl_local(&own_cache);
    for (struct entry *entry = cache->entries; entry < cache->entries + KEPT; entry++)
        if (entry->program == program && is_current(entry, frame->space) && has_roots(entry, roots))
            return entry;
    return NULL;
}

static struct entry *vacant_entry(const struct ofl_frame *frame, const struct ofl_program *program)
{
    struct cache *cache = ofl_local(&own_cache);
    for (struct entry *entry = cache->entries; entry < cache->entries + KEPT; entry++)
        if (entry->program == program && !is_current(entry, frame->space))
            return entry;
    return &cache->entries[cache->turn++ % KEPT];
}

static struct ofl_closure *find_closure(struct ofl_frame *frame, const struct ofl_program *program,
                                        size_t most_steps)
{
    ofl_roots roots = ofl_find_roots(frame, program);
    struct entry *current = current_entry(frame, program, &roots);
    if (current) {
        free(roots.items);
        return &current->closure;
    }
    struct entry *vacant = vacant_entry(frame, program);
    clear_entry(vacant);
    vacant->program = program;
    vacant->roots = roots;
    if (ofl_follow(frame->space, program, &roots, most_steps, &vacant->closure) && frame->space) {
        vacant->space = frame->space;
        vacant->pointer_epoch = frame->space->pointer_epoch;
    }
    size_t nodes = (size_t)vacant->closure.node_count;
    vacant->closure.apart = ofl_allocate(nodes * nodes + 1, 1);
    return &vacant->closure;
}

const struct ofl_closure *ofl_closure_of(struct ofl_frame *frame, const struct ofl_program *program)
{
    if (!frame->closure)
        frame->closure = find_closure(frame, program, SIZE_MAX);
    return frame->closure;
}

bool ofl_nodes_are_apart(const struct ofl_closure *closure, int a, int b)
{
    signed char *known = &closure->apart[a * closure->node_count + b];
    if (!*known)
        *known = ofl_range_lists_meet(&closure->by_node[a], &closure->by_node[b]) ? -1 : 1;
    return *known > 0;
}

size_t ofl_try_closure(struct ofl_frame *frame, const struct ofl_program *program,
                       size_t most_steps)
{
    struct ofl_closure *closure = find_closure(frame, program, most_steps);
    if (closure->steps <= most_steps)
        frame->closure = closure;
    return closure->steps;
}

static bool writes_pointers(const ofl_footprints *footprints)
{
    for (size_t k = 0; k < footprints->count; k++)
        if (footprints->items[k].flags & OFL_FOOTPRINT_POINTERS)
            return true;
    return false;
}

void ofl_replace_summary(struct ofl_frame *frame, const struct offload_summary *summary)
{
    struct cache *cache = ofl_local(&own_cache);
    for (struct entry *entry = cache->entries; entry < cache->entries + KEPT; entry++)
        entry->is_of_former_summary = &entry->closure == frame->closure;
    frame->has_former_summary = true;
    frame->summary = summary;
    frame->closure = NULL;
}

void ofl_commit_region(struct ofl_frame *frame, const struct ofl_program *program,
                       const ofl_footprints *footprints)
{
    if (!program->nodes.count || !writes_pointers(footprints)) {
        ofl_device_commit(frame->space, footprints);
        return;
    }
    ofl_roots roots = ofl_find_roots(frame, program);
    const struct entry *own = current_entry(frame, program, &roots);
    free(roots.items);
    uint64_t before = frame->space->pointer_epoch;
    ofl_device_commit(frame->space, footprints);

    struct cache *cache = ofl_local(&own_cache);
    for (struct entry *entry = cache->entries; entry < cache->entries + KEPT; entry++) {
        if (entry->space != frame->space || entry->pointer_epoch != before ||
            (entry != own && !(frame->has_former_summary && entry->is_of_former_summary)))
            continue;
        for (size_t k = 0; k < entry->closure.scanned.count; k++)
            ofl_watch_pointers(frame->space, entry->closure.scanned.items[k]);
        entry->pointer_epoch = frame->space->pointer_epoch;
    }
}
