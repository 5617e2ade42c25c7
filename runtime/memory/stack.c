/* The arrays on this thread's stack, kept in the order in which their lives began. */
#include "memory/stack.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/threads.h"
#include "memory/files.h"
#include "memory/heap.h"
#include "memory/mappings.h"

static _Thread_local ofl_ranges objects;
static pthread_key_t cleanup;

/* It waits for the second round of destructors, since those of the first may look at the objects.
 */
static void free_objects(void *round)
{
    if (round == &objects) {
        pthread_setspecific(cleanup, &cleanup);
        return;
    }
    free(objects.items);
    objects = (ofl_ranges){0};
}

__attribute__((constructor(101))) static void create_key(void)
{
    pthread_key_create(&cleanup, free_objects);
}

void ofl_stack_enter(struct ofl_range object)
{
    if (!objects.capacity)
        pthread_setspecific(cleanup, &objects);
    OFL_PUSH(&objects, object);
}

size_t ofl_stack_depth(void)
{
    return objects.count;
}

struct ofl_range ofl_stack_leave(void)
{
    return objects.items[--objects.count];
}

bool ofl_is_on_foreign_stack(void)
{
    return !ofl_contains(ofl_own_stack(), ofl_range_at(__builtin_frame_address(0), 1));
}

/* That of the block, global or mapping which a foreign stack lies in. */
static uintptr_t foreign_end(uintptr_t here)
{
    struct ofl_unit unit;
    bool found = ofl_heap_block(here, &unit.range) || ofl_global_at(here, &unit.range) ||
                 ofl_next_mapping((struct ofl_range){here, here + 1}, &unit);
    return found ? unit.range.hi : here;
}

static struct ofl_range live_stack(void)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return (struct ofl_range){here,
                              ofl_is_on_foreign_stack() ? foreign_end(here) : ofl_own_stack().hi};
}

bool ofl_is_on_stack(uintptr_t address)
{
    return ofl_contains(live_stack(), (struct ofl_range){address, address + 1});
}

bool ofl_stack_unit(uintptr_t address, struct ofl_unit *unit)
{
    struct ofl_range gap = live_stack();
    bool inside = gap.lo <= address && address < gap.hi;
    for (size_t k = objects.count; k--;) {
        struct ofl_range object = objects.items[k];
        if (object.hi <= address) {
            gap.lo = ofl_max(gap.lo, object.hi);
        } else if (object.lo > address) {
            gap.hi = ofl_min(gap.hi, object.lo);
        } else {
            *unit = (struct ofl_unit){object, 0};
            return true;
        }
    }
    if (inside)
        *unit = (struct ofl_unit){gap, OFL_UNIT_LOOSE | OFL_UNIT_TRANSIENT};
    return inside;
}
