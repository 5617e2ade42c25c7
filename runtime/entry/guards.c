/* What guards call.  Most are called only while offload_v2_resident is set; but a signal handler
 * may have emptied the device since the test.  Each holds signals while it looks at the space. */
#include "entry/export.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "base/float_state.h"
#include "base/settings.h"
#include "base/signals.h"
#include "base/unpack.h"
#include "checks/status.h"
#include "coherence/access.h"
#include "coherence/formula.h"
#include "coherence/glue.h"
#include "coherence/review.h"
#include "coherence/streams.h"
#include "entry/library.h"
#include "exec/lend.h"
#include "memory/exits.h"
#include "memory/files.h"
#include "memory/heap.h"
#include "memory/mappings.h"
#include "memory/stack.h"
#include "plan/clear_loop.h"
#include "plan/host_loop.h"
#include "plan/shape.h"

/* With one of these flags, the size does not tell how far an access goes. */
enum { INDEFINITE = OFFLOAD_STRING | OFFLOAD_ONWARD | OFFLOAD_VECTOR };

_Thread_local const void *offload_v2_callee;

/* Whether a short access needs no more thought.  Like a guard, it need not hold signals.  Entry
 * points that most programs call often try this first, and keep the rest in a function apart. */
static inline bool is_unmarked(const void *address, size_t size, unsigned mark)
{
    const unsigned char *marks = offload_v2_resident;
    return !marks ||
           (size <= OFFLOAD_FILTER_REACH &&
            !(marks[((uintptr_t)address >> OFFLOAD_FILTER_SHIFT) % OFFLOAD_FILTER_SIZE] & mark));
}

static enum offload_preparation prepare(const struct offload_loop *loop,
                                        const uint64_t *kernel_args)
{
    if (ofl_loop_is_clear(ofl_own_space, loop, kernel_args))
        return OFFLOAD_PREPARED;
    struct ofl_space *space = ofl_enter_space(loop->site);
    enum offload_preparation answer = ofl_prepare_loop(space, loop, kernel_args);
    ofl_leave_space(space);
    ofl_review_residency();
    return answer;
}

#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* A short loop that keeps asking while nothing moves is better off guarding each access. */
static enum offload_preparation prepare_at_pace(struct offload_loop *loop,
                                                const uint64_t *kernel_args)
{
    enum {
        LEAST_SPACING = 64,
        STREAK = 64,
        SKIPS = 1 << 16
    }; /* spacing is in preparations' times */
    struct offload_pace *pace = &loop->pace;
    uint32_t skips = PEEK(pace->skips);
    if (skips && PEEK(pace->commands) == ofl_own_space->order.logged) {
        POKE(pace->skips, skips - 1);
        return OFFLOAD_UNPREPARED;
    }
    uint64_t start = __builtin_ia32_rdtsc();
    enum offload_preparation answer = prepare(loop, kernel_args);
    uint64_t end = __builtin_ia32_rdtsc(), commands = ofl_own_space->order.logged;
    bool is_soon = start - PEEK(pace->time) < LEAST_SPACING * (end - start);
    uint32_t streak = PEEK(pace->streak);
    streak = commands != PEEK(pace->commands) ? 0 : is_soon ? streak + 1 : streak - (streak > 0);
    POKE(pace->commands, commands);
    POKE(pace->time, end);
    POKE(pace->streak, streak % STREAK);
    POKE(pace->skips, streak == STREAK ? SKIPS : 0);
    return answer;
}

int offload_v2_prepare(struct offload_loops *loops, int number, const uint64_t *kernel_args)
{
    OFL_HOLD_SIGNALS;
    struct offload_loop **all = __atomic_load_n(&loops->state, __ATOMIC_ACQUIRE);
    if (!all) {
        int saved_errno = errno;
        __atomic_store_n(&loops->state, all = ofl_unpack_for_good(loops->records),
                         __ATOMIC_RELEASE);
        errno = saved_errno;
    }
    struct offload_loop *loop = all[number];
    return loop->is_paced ? prepare_at_pace(loop, kernel_args) : prepare(loop, kernel_args);
}

static __attribute__((noinline)) bool is_far(uintptr_t first, uint64_t width, int mark)
{
    OFL_HOLD_SIGNALS;
    bool write = mark & OFFLOAD_MARK_WRITE;
    return width ? ofl_is_clear(ofl_own_space, (struct ofl_range){first, first + width}, write)
                 : ofl_allocation_is_clear(ofl_own_space, first, write);
}

int offload_v2_is_far(uintptr_t first, int64_t stride, int64_t count, uint64_t width, int mark)
{
    int64_t reach = 0;
    uintptr_t last, end;
    if (!width)
        return is_far(first, 0, mark);
    if ((count > 1 && __builtin_mul_overflow(stride, count - 1, &reach)) ||
        __builtin_add_overflow(first, reach, &last) ||
        __builtin_add_overflow(ofl_max(first, last), width, &end))
        return 0;
    first = ofl_min(first, last);
    return is_unmarked((const void *)first, end - first, mark) || is_far(first, end - first, mark);
}

static __attribute__((noinline)) void touch(const void *address, size_t size, unsigned flags,
                                            const char *site)
{
    if (flags & INDEFINITE)
        ofl_touch_argument(address, size, flags, site);
    else if (address)
        ofl_touch(ofl_range_at(address, size),
                  ofl_footprint_flags(flags) | (flags & OFFLOAD_CERTAIN ? OFL_FOOTPRINT_EXACT : 0),
                  site);
    if (!(flags & INDEFINITE))
        ofl_review_residency();
}

/* A guard got through the filter for nothing.  What is on loan must stay as it is. */
static bool needs_relief(struct ofl_space *space)
{
    return --space->filter.patience < 0 && !ofl_is_lending();
}

/* An access beside resident data comes here until the filter is relieved, so that path is short. */
static __attribute__((noinline)) void touch_unless_clear(const void *address, size_t size,
                                                         unsigned flags, const char *site)
{
    OFL_HOLD_SIGNALS;
    struct ofl_space *space = ofl_own_space;
    bool write = flags & OFFLOAD_WRITE;
    if (!offload_v2_resident || (!(flags & INDEFINITE) &&
                                 ofl_passes_filter(&space->filter, ofl_range_at(address, size),
                                                   write ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ)))
        return;
    if ((flags & INDEFINITE) || !ofl_is_known_clear(space, ofl_range_at(address, size), write))
        touch(address, size, flags, site);
    else if (needs_relief(space))
        ofl_relieve_filter((uintptr_t)address, write, site);
}

void offload_v2_touch(const void *address, size_t size, unsigned flags, const char *site)
{
    enum { REACH = OFFLOAD_FILTER_REACH };
    unsigned mark = flags & OFFLOAD_WRITE ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ;
    bool is_done = (flags & INDEFINITE) == OFFLOAD_STRING
                       ? address && is_unmarked(address, REACH, mark) &&
                             strnlen(address, ofl_min(size, REACH)) < REACH
                       : !(flags & INDEFINITE) && is_unmarked(address, size, mark);
    if (!is_done)
        touch_unless_clear(address, size, flags, site);
}

static bool assign_on_device(void *to, const void *from, int byte, size_t size, const char *site)
{
    if (size < OFFLOAD_SMALLEST_GLUE ||
        ofl_is_clear(ofl_own_space, ofl_range_at(from ? from : to, size), true))
        return false;
    struct ofl_footprint footprint = {
        ofl_range_at(to, size), OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT | OFL_FOOTPRINT_POINTERS,
        size, 0};
    struct ofl_space *space = ofl_enter_space(site);
    bool done = ofl_assign_on_device(
        space, &(struct ofl_assignment){footprint, (uintptr_t)from, byte, OFL_MOVE}, 1);
    ofl_leave_space(space);
    return done;
}

static __attribute__((noinline)) int copy(void *to, const void *from, size_t size, const char *site)
{
    OFL_HOLD_SIGNALS;
    if (from && assign_on_device(to, from, 0, size, site))
        return 1;
    offload_v2_touch(from, size, OFFLOAD_READ, site);
    offload_v2_touch(to, size, OFFLOAD_WRITE | OFFLOAD_CERTAIN | OFFLOAD_POINTERS, site);
    return 0;
}

int offload_v2_copy(void *to, const void *from, size_t size, const char *site)
{
    return !(is_unmarked(from, size, OFFLOAD_MARK_WRITE) &&
             is_unmarked(to, size, OFFLOAD_MARK_WRITE)) &&
           copy(to, from, size, site);
}

int offload_v2_fill(void *to, int byte, size_t size, const char *site)
{
    OFL_HOLD_SIGNALS;
    if (assign_on_device(to, NULL, byte, size, site))
        return 1;
    offload_v2_touch(to, size, OFFLOAD_WRITE | OFFLOAD_CERTAIN | OFFLOAD_POINTERS, site);
    return 0;
}

/* The device rounds to nearest, keeps subnormal numbers, and raises no exception. */
int offload_v2_assign(const struct offload_formula *formula, const char *site)
{
    OFL_HOLD_SIGNALS;
    if (!offload_v2_resident || !ofl_may_suit_device(ofl_own_space, formula) ||
        !ofl_has_default_float_mode() || ofl_is_lending() || ofl_settings()->verify)
        return 0;
    struct ofl_space *space = ofl_enter_space(site);
    bool is_done = !(ofl_handled_signals & OFL_SIGNAL_BIT(SIGSEGV)) && !ofl_are_flags_read() &&
                   ofl_evaluate_on_device(space, formula);
    ofl_leave_space(space);
    return is_done;
}

static bool has_guards(const void *callee)
{
    const void **known = ofl_known_callee(ofl_own_space, callee);
    if (*known != callee && ofl_is_guarded(callee))
        *known = callee;
    return *known == callee;
}

static __attribute__((noinline)) void call(const void *callee, const char *site)
{
    OFL_HOLD_SIGNALS;
    if ((callee && has_guards(callee)) || ofl_is_lending())
        return;
    struct ofl_space *space = ofl_enter_space(site);
    ofl_flush(space);
    ofl_leave_space(space);
}

void offload_v2_call(const void *callee, const char *site)
{
    if (!callee || *ofl_vouched_place(callee) != callee)
        call(callee, site);
}

void offload_v2_leave(const char *site)
{
    OFL_HOLD_SIGNALS;
    if (ofl_is_lending())
        return;
    struct ofl_space *space = ofl_enter_space(site);
    ofl_flush_unretained(space);
    ofl_leave_space(space);
}

void offload_v2_stream(void *stream, const char *site)
{
    OFL_HOLD_SIGNALS;
    int saved_errno = errno;
    bool is_clear = ofl_stream_is_clear(ofl_own_space, stream);
    errno = saved_errno;
    if (!is_clear && !ofl_is_lending()) {
        struct ofl_space *space = ofl_enter_space(site);
        ofl_acquire_stream(space, stream);
        ofl_leave_space(space);
    }
}

void offload_v2_settle_errno(void)
{
    if (!ofl_own_space->errors.runs)
        return;
    struct ofl_space *space = ofl_enter_space("(a use of errno)");
    ofl_settle_errno(space);
    ofl_leave_space(space);
}

void offload_v2_standard_stream(int file, const char *site)
{
    offload_v2_stream(file == STDIN_FILENO ? stdin : file == STDOUT_FILENO ? stdout : stderr, site);
}

void offload_v2_format(const char *format, void *arguments, const char *site)
{
    OFL_HOLD_SIGNALS;
    ofl_touch_formatted(format, arguments, site);
}

void offload_v2_environment(const char *site)
{
    OFL_HOLD_SIGNALS;
    ofl_touch_environment(site);
}

/* A handler could otherwise bring the device's old bytes home over those just received. */
void offload_v2_receive(const void *address, size_t size, const char *site)
{
    if (ofl_has_async_handlers())
        offload_v2_touch(address, size, OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_POINTERS, site);
}

void offload_v2_exit(const void *return_address, const char *site)
{
    struct ofl_space *space = ofl_enter_space(site);
    if (ofl_is_alone(space) && ofl_nothing_follows_exit(return_address))
        ofl_map_clear(&space->states);
    ofl_flush(space);
    ofl_leave_space(space);
}

void offload_v2_synchronize(const char *site)
{
    ofl_own_space->has_synchronized = true;
    if (ofl_own_space->company == OFL_ALONE)
        return;
    struct ofl_space *space = ofl_enter_space(site);
    if (!ofl_is_alone(space))
        ofl_flush(space);
    ofl_leave_space(space);
}

void offload_v2_wait(void)
{
    struct ofl_space *space = ofl_enter_space("(reading a clock)");
    ofl_await_kernels(space);
    ofl_leave_space(space);
}

static __attribute__((noinline)) void forget(struct ofl_range range)
{
    OFL_HOLD_SIGNALS;
    if (ofl_passes_filter(&ofl_own_space->filter, range, OFFLOAD_MARK_WRITE) ||
        ofl_is_clear(ofl_own_space, range, true))
        return;
    struct ofl_space *space = ofl_enter_space("(the end of an object)");
    ofl_forget(space, range);
    ofl_leave_space(space);
}

void offload_v2_forget(const void *address, size_t size)
{
    if (!is_unmarked(address, size, OFFLOAD_MARK_WRITE) && address)
        forget(ofl_range_at(address, size));
}

void offload_v2_remap(const void *address, size_t size)
{
    struct ofl_range pages = ofl_range_at(address, size);
    ofl_mappings_changed();
    if (pages.lo % OFL_PAGE == 0 && pages.hi <= OFL_ADDRESS_END) /* else the call fails */
        offload_v2_forget(address, ofl_size(ofl_widen(pages, OFL_PAGE)));
}

void offload_v2_release_block(void *block, int keep, const char *site)
{
    OFL_HOLD_SIGNALS;
    struct ofl_range range;
    if (!block || !offload_v2_resident)
        return;
    if (!ofl_heap_block((uintptr_t)block, &range)) {
        if (keep) { /* what a failed call left in its argument may be no block at all */
            offload_v2_call(NULL, site);
            return;
        }
        range = ofl_range_at(block, malloc_usable_size(block));
        ofl_mappings_changed();
    }
    if (ofl_is_clear(ofl_own_space, range, true)) {
        if (needs_relief(ofl_own_space))
            ofl_relieve_filter(range.lo, true, site);
        return;
    }
    if (keep)
        ofl_touch(range, OFL_FOOTPRINT_READ, site);
    offload_v2_forget(block, ofl_size(range));
}

/* Each call of a function with an array comes to these three, so each has a short path. */

static __attribute__((noinline)) void enter_slowly(struct ofl_range object)
{
    if (!ofl_is_on_foreign_stack())
        ofl_stack_enter(object);
}

void offload_v2_stack_enter(const void *address, size_t size)
{
    OFL_HOLD_SIGNALS;
    struct ofl_range object = {(uintptr_t)address, (uintptr_t)address + size};
    ofl_ranges *objects = ofl_objects_beside(address);
    if (objects && objects->count < objects->capacity)
        objects->items[objects->count++] = object;
    else
        enter_slowly(object);
}

static __attribute__((noinline)) size_t depth_slowly(void)
{
    OFL_HOLD_SIGNALS;
    return ofl_is_on_foreign_stack() ? SIZE_MAX : ofl_stack_depth();
}

size_t offload_v2_stack_depth(void)
{
    const ofl_ranges *objects = ofl_objects_beside(__builtin_frame_address(0));
    return objects ? objects->count : depth_slowly();
}

static __attribute__((noinline)) void cut_slowly(size_t depth)
{
    OFL_HOLD_SIGNALS;
    while (ofl_stack_depth() > depth) {
        struct ofl_range dead = ofl_stack_leave();
        offload_v2_forget((const void *)dead.lo, ofl_size(dead));
    }
}

void offload_v2_stack_cut(size_t depth)
{
    struct ofl_frames *own = ofl_own_frames;
    if (offload_v2_resident)
        cut_slowly(depth);
    else if (own && own->objects.count > depth)
        own->objects.count = depth;
}
