/* Interposes the allocator and forwards to the next definition.
 *
 * A small block costs one store: its size goes into a byte of shadow memory at its start, and a
 * search looks back at most SMALL bytes for that.  Large blocks go into a map, under a lock.
 * The runtime's own blocks are marked, and no search finds them.
 * A sanitizer's allocator comes first, but has hooks.  Under dlopen no block is ever recorded.
 *
 * Signals are held throughout, since the runtime allocates when it fetches data for a handler.
 */
#include "memory/heap.h"

#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/map.h"
#include "base/shadow.h"
#include "memory/mappings.h"

#define EXPORT __attribute__((visibility("default")))

/* With -static, malloc is defined twice and the link fails.  The linker prints this first, because
 * only a static C library refers to the symbol. */
static const char static_advice[] __attribute__((used, section(".gnu.warning.__libc_setup_tls"))) =
    "offload cannot be linked with -static: it needs the shared C library, to load the NVIDIA "
    "driver and to observe malloc; to link only offload statically, use -l:liboffload.a";

#define OWN_MAPPING (128 * OFL_KIB) /* the C library gives a smaller block none */

enum {
    SCALE = 4,  /* small blocks start on multiples of 16 */
    STEP = 8,   /* sizes round up to this, which every allocator grants */
    SMALL = 960 /* so that a block's shadow stays under 64 bytes */
};

enum { OWN_MARK = SMALL / STEP + 1 };       /* in the shadow, in place of a size */
enum { PROGRAMS_BLOCK = 1, OWN_BLOCK = 2 }; /* in the map */

static struct ofl_shadow starts;
OFL_DEFINE_LOCK(lock); /* guards `large`; taken last */
static struct ofl_map large = {.keep_apart = true};
static _Atomic uintptr_t first_break; /* 0 until the hooks are seen to be in use */
static atomic_bool break_is_shared;   /* someone besides the C library's malloc has moved it */

static void *first_malloc(size_t size);
static void first_free(void *block);

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    size_t (*malloc_usable_size)(void *);
    void (*free)(void *);
} next = {.malloc = first_malloc, .free = first_free};

/* The first allocation comes before the process has a second thread, and dlsym makes none. */
static void find_next(void)
{
    first_break = (uintptr_t)sbrk(0);
#define FIND(name) *(void **)&next.name = dlsym(RTLD_NEXT, #name)
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(memalign);
    FIND(aligned_alloc);
    FIND(valloc);
    FIND(pvalloc);
    FIND(posix_memalign);
    FIND(malloc_usable_size);
    FIND(free);
#undef FIND
}

#define NEXT(name) (__builtin_expect(!next.name, 0) ? find_next() : (void)0, next.name)

/* These spare malloc and free that test. */
static void *first_malloc(size_t size)
{
    find_next();
    return next.malloc(size);
}

static void first_free(void *block)
{
    find_next();
    next.free(block);
}

static inline void mark_small(unsigned char *mark, size_t size)
{
    __atomic_store_n(mark, (size + STEP - 1) / STEP, __ATOMIC_RELAXED);
}

/* Some allocators put two blocks of 8 bytes where a shadow byte has room for one. */
static inline bool is_aligned(const void *block)
{
    return (uintptr_t)block % (1 << SCALE) == 0;
}

static __attribute__((noinline)) void *add_slowly(void *block, size_t size)
{
    unsigned char *mark;
    if (!block)
        return NULL;
    if (size <= SMALL && is_aligned(block) &&
        (mark = ofl_shadow_make(&starts, (uintptr_t)block, SCALE))) {
        mark_small(mark, size);
    } else {
        pthread_mutex_lock(&lock);
        ofl_map_set(&large, ofl_range_at(block, size), PROGRAMS_BLOCK);
        pthread_mutex_unlock(&lock);
    }
    return block;
}

static inline void *add(void *block, size_t size)
{
    unsigned char *mark = ofl_shadow_find(&starts, (uintptr_t)block, SCALE);
    if (!block || size > SMALL || !mark || !is_aligned(block))
        return add_slowly(block, size);
    mark_small(mark, size);
    return block;
}

static inline bool drop_if_small(void *block)
{
    unsigned char *mark = ofl_shadow_find(&starts, (uintptr_t)block, SCALE);
    if (!mark || !is_aligned(block) || !__atomic_load_n(mark, __ATOMIC_RELAXED))
        return false;
    __atomic_store_n(mark, 0, __ATOMIC_RELAXED);
    return true;
}

static void drop(void *block)
{
    struct ofl_span span;
    if (!block || drop_if_small(block))
        return;
    pthread_mutex_lock(&lock);
    if (ofl_map_next(&large, (uintptr_t)block, &span) && span.range.lo == (uintptr_t)block) {
        ofl_map_set(&large, span.range, 0);
        if (ofl_size(span.range) >= OWN_MAPPING - OFL_PAGE)
            ofl_mappings_changed();
    }
    pthread_mutex_unlock(&lock);
}

EXPORT void *malloc(size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(next.malloc(size), size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(NEXT(calloc)(count, size), count * size);
}

EXPORT void *realloc(void *block, size_t size)
{
    OFL_HOLD_SIGNALS;
    drop(block); /* first: another thread may get the address as soon as it is free */
    void *moved = NEXT(realloc)(block, size);
    if (!moved && size && block)
        add(block, NEXT(malloc_usable_size)(block));
    return add(moved, size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(NEXT(memalign)(alignment, size), size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORT void *valloc(size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(NEXT(valloc)(size), size);
}

EXPORT void *pvalloc(size_t size)
{
    OFL_HOLD_SIGNALS;
    return add(NEXT(pvalloc)(size), ofl_divide_up(size, OFL_PAGE) * OFL_PAGE);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    OFL_HOLD_SIGNALS;
    int error = NEXT(posix_memalign)(block, alignment, size);
    if (!error)
        add(*block, size);
    return error;
}

/* A program that asks may go on to use it all. */
EXPORT size_t malloc_usable_size(void *block)
{
    OFL_HOLD_SIGNALS;
    struct ofl_range known;
    size_t size = NEXT(malloc_usable_size)(block);
    if (ofl_heap_block((uintptr_t)block, &known) && ofl_size(known) < size) {
        add(block, size);
        if (size > SMALL)
            drop_if_small(block);
    }
    return size;
}

/* Apart, so that a small block's way through free saves few registers. */
static __attribute__((noinline)) void free_slowly(void *block)
{
    drop(block);
    next.free(block);
}

EXPORT void free(void *block)
{
    OFL_HOLD_SIGNALS;
    if (drop_if_small(block))
        next.free(block);
    else
        free_slowly(block);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): sbrk's other name */
EXPORT void *__sbrk(intptr_t increment);

EXPORT void *sbrk(intptr_t increment)
{
    if (increment)
        break_is_shared = true;
    return __sbrk(increment);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a sanitizer's name */
__attribute__((weak)) EXPORT int
__sanitizer_install_malloc_and_free_hooks(void (*allocated)(void *block, size_t size),
                                          void (*freed)(void *block));

static void note_allocation(void *block, size_t size)
{
    add(block, size);
}

/* A stale pointer of the program's may lead to one.  They change and die with no guard. */
static void mark_as_own(void *block)
{
    unsigned char *mark = ofl_shadow_find(&starts, (uintptr_t)block, SCALE);
    if (mark && is_aligned(block) && __atomic_load_n(mark, __ATOMIC_RELAXED)) {
        __atomic_store_n(mark, OWN_MARK, __ATOMIC_RELAXED);
        return;
    }
    struct ofl_span span;
    pthread_mutex_lock(&lock);
    if (ofl_map_next(&large, (uintptr_t)block, &span) && span.range.lo == (uintptr_t)block)
        ofl_map_set(&large, span.range, OWN_BLOCK);
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor(101))) static void install_hooks(void)
{
    ofl_own_block_hook = mark_as_own;
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(note_allocation, drop);
}

/* It looks back for the nearest mark, a word of them at a time. */
static bool small_block(uintptr_t address, struct ofl_range *block)
{
    enum { WORD_SPAN = sizeof(uint64_t) << SCALE };
    unsigned later = sizeof(uint64_t) - 1 - (address % WORD_SPAN >> SCALE);
    uint64_t wanted = UINT64_MAX >> later * CHAR_BIT;
    for (uintptr_t first = address - address % WORD_SPAN; address - first < SMALL + WORD_SPAN;
         first -= WORD_SPAN, wanted = UINT64_MAX) {
        const uint64_t *word = (const void *)ofl_shadow_find(&starts, first, SCALE);
        uint64_t marks = word ? __atomic_load_n(word, __ATOMIC_RELAXED) & wanted : 0;
        if (!marks)
            continue;
        uintptr_t index = sizeof marks - 1 - __builtin_clzll(marks) / CHAR_BIT;
        uintptr_t mark = marks >> index * CHAR_BIT, start = first + (index << SCALE);
        if (mark == OWN_MARK || address >= start + mark * STEP)
            return false;
        *block = (struct ofl_range){start, start + mark * STEP};
        return true;
    }
    return false;
}

void ofl_add_heap_block(struct ofl_range pages)
{
    if (!ofl_is_empty(pages))
        add((void *)pages.lo, ofl_size(pages));
}

void ofl_drop_heap_block(struct ofl_range pages)
{
    drop((void *)pages.lo);
}

bool ofl_heap_block(uintptr_t address, struct ofl_range *block)
{
    if (small_block(address, block))
        return true;
    struct ofl_span span;
    pthread_mutex_lock(&lock);
    bool found = ofl_map_next(&large, address, &span) && span.range.lo <= address &&
                 span.value == PROGRAMS_BLOCK;
    pthread_mutex_unlock(&lock);
    if (found)
        *block = span.range;
    return found;
}

bool ofl_heap_is_tracked(void)
{
    /* The program's malloc may not be the one above, which a direct call might reach. */
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    struct ofl_range found;
    void *block = allocate(1);
    bool tracked = block && ofl_heap_block((uintptr_t)block, &found);
    release(block);
    return tracked;
}

static bool is_below_break(uintptr_t address)
{
    return first_break && first_break <= address && address < (uintptr_t)sbrk(0);
}

bool ofl_heap_is_tracked_at(uintptr_t address)
{
    if (break_is_shared || !is_below_break(address))
        return false;
    /* Memory that was taken unseen, as with brk, has no block near it. */
    struct ofl_range block;
    for (uintptr_t distance = 0; distance <= OFL_PAGE; distance += 1 << SCALE)
        if (ofl_heap_block(address - distance, &block) ||
            ofl_heap_block(address + distance, &block))
            return true;
    return false;
}

struct ofl_range ofl_heap_gap(uintptr_t address)
{
    size_t allocation = is_below_break(address) ? 1 : OFL_PAGE;
    struct ofl_range gap = {0, OFL_ADDRESS_END};
    struct ofl_span span;
    pthread_mutex_lock(&lock);
    if (ofl_map_previous(&large, address, &span))
        gap.lo = ofl_widen(span.range, allocation).hi;
    if (ofl_map_next(&large, address, &span))
        gap.hi = ofl_widen(span.range, allocation).lo;
    pthread_mutex_unlock(&lock);
    return gap.lo <= address && address < gap.hi ? gap : (struct ofl_range){0, 0};
}

typedef void fork_handler(void);

/* Other fork handlers may allocate, or wait for a lock whose holder does.  So ours must be the last
 * to run before a fork and the first after it, which takes being registered first.  A sanitizer
 * comes here before it is ready for instrumented code. */
static __attribute__((no_sanitize("thread"))) int
register_after_ours(fork_handler *prepare, fork_handler *parent, fork_handler *child, void *object)
{
    static __typeof__(register_after_ours) *next_register;
    if (!next_register) { /* at the latest in the constructor below */
        next_register = dlsym(RTLD_NEXT, "__register_atfork");
        next_register(take_lock, drop_lock, drop_lock, NULL);
    }
    return next_register(prepare, parent, child, object);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): pthread_atfork's */
EXPORT __typeof__(register_after_ours) __register_atfork
    __attribute__((alias("register_after_ours")));

/* Under dlopen nothing else comes there. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    register_after_ours(NULL, NULL, NULL, NULL);
}
