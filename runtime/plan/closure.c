/* Keeps the closures that this thread found last.  One is good while its roots are the same and
 * no pointer that was followed for it has been written. */
#include "plan/closure.h"

#include <stdlib.h>
#include <string.h>

#include "plan/follow.h"

enum { KEPT = 32 };

struct entry {
    const struct ofl_program *program;
    const struct ofl_space *space; /* null if it is not to be reused */
    uint64_t pointer_epoch;
    ofl_roots roots;
    struct ofl_closure closure;
};

static _Thread_local struct entry *entries;
static _Thread_local unsigned turn;
static pthread_key_t cleanup;

static void clear_entry(struct entry *entry)
{
    for (int k = 0; k < entry->closure.node_count; k++)
        free(entry->closure.by_node[k].items);
    free(entry->closure.by_node);
    free(entry->closure.by_callees[0].items);
    free(entry->closure.by_callees[1].items);
    free(entry->closure.uses.items);
    free(entry->roots.items);
    *entry = (struct entry){0};
}

static void free_entries(void *unused)
{
    (void)unused;
    for (int k = 0; k < KEPT; k++)
        clear_entry(&entries[k]);
    free(entries);
    entries = NULL;
}

__attribute__((constructor(101))) static void create_key(void)
{
    pthread_key_create(&cleanup, free_entries);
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

static struct ofl_closure *find_closure(struct ofl_frame *frame, const struct ofl_program *program,
                                        size_t most_steps)
{
    if (!entries) {
        entries = ofl_allocate(KEPT, sizeof *entries);
        pthread_setspecific(cleanup, entries);
    }
    ofl_roots roots = ofl_find_roots(frame, program);
    struct entry *vacant = &entries[turn++ % KEPT];
    for (struct entry *entry = entries; entry < entries + KEPT; entry++) {
        if (entry->program != program)
            continue;
        if (!is_current(entry, frame->space)) {
            vacant = entry;
        } else if (has_roots(entry, &roots)) {
            free(roots.items);
            return &entry->closure;
        }
    }
    clear_entry(vacant);
    vacant->program = program;
    vacant->roots = roots;
    if (ofl_follow(frame->space, program, &roots, most_steps, &vacant->closure) && frame->space) {
        vacant->space = frame->space;
        vacant->pointer_epoch = frame->space->pointer_epoch;
    }
    return &vacant->closure;
}

const struct ofl_closure *ofl_closure_of(struct ofl_frame *frame, const struct ofl_program *program)
{
    if (!frame->closure)
        frame->closure = find_closure(frame, program, SIZE_MAX);
    return frame->closure;
}

size_t ofl_try_closure(struct ofl_frame *frame, const struct ofl_program *program,
                       size_t most_steps)
{
    struct ofl_closure *closure = find_closure(frame, program, most_steps);
    if (closure->steps <= most_steps)
        frame->closure = closure;
    return closure->steps;
}
