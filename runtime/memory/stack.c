/* The arrays on this thread's stack, kept in the order in which their lives began. */
#include "memory/stack.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <ucontext.h>

#include "base/interpose.h"
#include "base/signals.h"
#include "base/threads.h"
#include "memory/files.h"
#include "memory/heap.h"
#include "memory/mappings.h"

static const struct ofl_frames none;
_Thread_local struct ofl_frames *ofl_own_frames;
static pthread_key_t cleanup;
static atomic_size_t smallest_context = SIZE_MAX; /* of the stacks given to makecontext */

static const struct ofl_frames *frames(void)
{
    return ofl_own_frames ? ofl_own_frames : &none;
}

static struct ofl_frames *frames_to_change(void)
{
    if (!ofl_own_frames)
        pthread_setspecific(cleanup, ofl_own_frames = ofl_allocate(1, sizeof *ofl_own_frames));
    return ofl_own_frames;
}

/* It waits for the second round of destructors, since those of the first may look at the objects.
 */
static void free_frames(void *round)
{
    if (round == ofl_own_frames) {
        pthread_setspecific(cleanup, &cleanup);
        return;
    }
    OFL_HOLD_SIGNALS;
    free(ofl_own_frames->objects.items);
    free(ofl_own_frames);
    ofl_own_frames = NULL;
}

__attribute__((constructor(101))) static void create_key(void)
{
    pthread_key_create(&cleanup, free_frames);
}

void ofl_stack_enter(struct ofl_range object)
{
    struct ofl_frames *own = frames_to_change();
    own->stack = ofl_own_stack();
    OFL_PUSH(&own->objects, object);
}

size_t ofl_stack_depth(void)
{
    return frames()->objects.count;
}

size_t ofl_stack_depth_at(const void *frame)
{
    size_t depth = frames()->objects.count;
    while (depth && frames()->objects.items[depth - 1].lo < (uintptr_t)frame)
        depth--;
    return depth;
}

struct ofl_range ofl_stack_leave(void)
{
    return ofl_own_frames->objects.items[--ofl_own_frames->objects.count];
}

bool ofl_is_on_foreign_stack(void)
{
    return frames()->hosts_coroutine || !ofl_is_within_own_stack(__builtin_frame_address(0));
}

/* The x86-64 convention passes three more arguments in registers, and lays a large struct on the
 * stack just as it does the rest. */
static void make_context(ucontext_t *context, void (*run)(void), int count, ...)
{
    enum { IN_REGISTERS = 3, MOST = 127 }; /* arguments that C promises a call */
    long first[IN_REGISTERS] = {0};
    struct {
        long words[MOST];
    } rest = {0};
    va_list arguments;
    va_start(arguments, count);
    for (int k = 0; k < count && k < IN_REGISTERS + MOST; k++)
        *(k < IN_REGISTERS ? &first[k] : &rest.words[k - IN_REGISTERS]) = va_arg(arguments, long);
    va_end(arguments);
    OFL_HOLD_SIGNALS;
    size_t smallest = smallest_context, size = context->uc_stack.ss_size;
    while (size < smallest && !atomic_compare_exchange_weak(&smallest_context, &smallest, size))
        continue;
    if (ofl_is_within_own_stack(context->uc_stack.ss_sp))
        *frames_to_change() = (struct ofl_frames){frames()->objects, .hosts_coroutine = true};
    OFL_NEXT(makecontext)(context, run, count, first[0], first[1], first[2], rest);
}

OFL_INTERPOSE(makecontext, make_context);

/* This thread's stack, or else the block, global or mapping which a foreign one lies in. */
static struct ofl_range stack_around(const void *frame)
{
    if (ofl_is_within_own_stack(frame))
        return ofl_own_stack();
    uintptr_t here = (uintptr_t)frame;
    struct ofl_allocation allocation;
    bool found = ofl_heap_block(here, &allocation.range) ||
                 ofl_global_at(here, &allocation.range) ||
                 ofl_next_mapping((struct ofl_range){here, here + 1}, &allocation);
    return found ? allocation.range : (struct ofl_range){0, here};
}

static struct ofl_range live_stack(void)
{
    const void *here = __builtin_frame_address(0);
    return (struct ofl_range){(uintptr_t)here, stack_around(here).hi};
}

size_t ofl_stack_room(void)
{
    const void *here = __builtin_frame_address(0);
    size_t room = (uintptr_t)here - stack_around(here).lo;
    return ofl_is_on_foreign_stack() ? ofl_min(room, smallest_context) : room;
}

bool ofl_is_on_stack(uintptr_t address)
{
    return ofl_contains(live_stack(), (struct ofl_range){address, address + 1});
}

bool ofl_stack_allocation(uintptr_t address, struct ofl_allocation *allocation)
{
    struct ofl_range gap = live_stack();
    bool inside = gap.lo <= address && address < gap.hi;
    const ofl_ranges *objects = &frames()->objects;
    const struct ofl_range here = {gap.lo, gap.lo + 1};
    for (size_t k = objects->count; k--;) {
        struct ofl_range object = objects->items[k];
        if (ofl_contains(object, here)) /* it is the stack of a coroutine or a signal handler */
            continue;
        if (object.hi <= address) {
            gap.lo = ofl_max(gap.lo, object.hi);
        } else if (object.lo > address) {
            gap.hi = ofl_min(gap.hi, object.lo);
        } else {
            *allocation = (struct ofl_allocation){object, 0};
            return true;
        }
    }
    if (inside)
        *allocation = (struct ofl_allocation){gap, OFL_ALLOCATION_LOOSE | OFL_ALLOCATION_TRANSIENT};
    return inside;
}
