/* The pointer walk, over random lists whose ends hold stale and wild pointers.  It must never
 * fault, must find every live node, and must not take the runtime's memory for the program's. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "memory/allocations.h"
#include "memory/mappings.h"
#include "memory/peek.h"
#include "plan/follow.h"
#include "unit.h"

enum { LISTS = 400, LONGEST = 6, AREA = 64 * OFL_PAGE, LARGE = 1 << 20 };

struct node {
    struct node *next;
    double value;
};

/* Where stale pointers lead. */
enum {
    FREED_SMALL,
    FREED_LARGE, /* the walk's own lists tend to land here */
    UNMAPPED,
    INACCESSIBLE,
    PROTECTED_IN_BLOCK,
    PAST_END_OF_FILE,
    TRUNCATED, /* after the runtime has looked at the mapping */
    OWN_SMALL,
    OWN_LARGE,
    OWN_PAGES,
    JUNK, /* a live block full of more such pointers */
    STACK,
    CODE,
    ANYWHERE,
    KINDS
};

static struct ofl_range areas[KINDS];
static struct node *heads[LISTS];
static ofl_ranges live;

static uint64_t roll(uint64_t sides)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % sides;
}

/* Often at an edge, and sometimes not aligned. */
static void *stale_pointer(void)
{
    struct ofl_range area = areas[roll(KINDS)];
    uintptr_t inside = area.lo + roll(ofl_size(area));
    uintptr_t choices[] = {area.lo, area.hi, area.hi - 4, inside, inside & -16, inside & -16};
    return (void *)choices[roll(sizeof choices / sizeof *choices)];
}

static char *map(size_t size, int protection, int flags, int file)
{
    char *pages = mmap(NULL, size, protection, flags | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    ck_assert(pages != MAP_FAILED);
    return pages;
}

static struct ofl_range map_file(size_t first_size, size_t last_size)
{
    int file = memfd_create("follow_test", 0);
    ck_assert_int_eq(ftruncate(file, (off_t)first_size), 0);
    struct ofl_range range = ofl_range_at(map(AREA, PROT_READ, MAP_SHARED, file), AREA);
    struct ofl_allocation allocation;
    ofl_mappings_changed();
    ck_assert(ofl_allocation_at(range.lo, &allocation));
    ck_assert_int_eq(ftruncate(file, (off_t)last_size), 0);
    close(file);
    return range;
}

static void make_areas(void)
{
    char *guarded = aligned_alloc(OFL_PAGE, AREA);
    ck_assert_int_eq(mprotect(guarded + OFL_PAGE, AREA / 2, PROT_NONE), 0);
    areas[PROTECTED_IN_BLOCK] = ofl_range_at(guarded, AREA);
    areas[FREED_SMALL] = ofl_range_at(calloc(1, 200), 200);
    areas[FREED_LARGE] = ofl_range_at(calloc(4, LARGE), 4 * LARGE);
    areas[UNMAPPED] = ofl_range_at(map(AREA, PROT_READ, MAP_PRIVATE, -1), AREA);
    areas[INACCESSIBLE] = ofl_range_at(map(AREA, PROT_NONE, MAP_PRIVATE, -1), AREA);
    areas[OWN_SMALL] = ofl_range_at(ofl_allocate(1, 200), 200);
    areas[OWN_LARGE] = ofl_range_at(ofl_reallocate(ofl_allocate(1, 8), 1, LARGE), LARGE);
    areas[OWN_PAGES] = ofl_range_at(ofl_map_pages(LARGE), LARGE);
    areas[JUNK] = ofl_range_at(calloc(1, OFL_PAGE), OFL_PAGE);
    areas[STACK] = ofl_range_at((char *)__builtin_frame_address(0) - AREA, AREA);
    areas[CODE] = ofl_range_at((const void *)(uintptr_t)make_areas, OFL_PAGE);
    areas[ANYWHERE] = (struct ofl_range){0, UINTPTR_MAX};
    areas[PAST_END_OF_FILE] = map_file(OFL_PAGE + 1, OFL_PAGE + 1);
    areas[TRUNCATED] = map_file(AREA, 1);
    for (size_t k = 0; k < OFL_PAGE / sizeof(void *); k++)
        ((void **)areas[JUNK].lo)[k] = stale_pointer();
    free((void *)areas[FREED_SMALL].lo);
    free((void *)areas[FREED_LARGE].lo);
    munmap((void *)areas[UNMAPPED].lo, AREA); /* which the runtime is not told */
}

/* LeakSanitizer reads every live block at exit. */
static void lift_protection(void)
{
    mprotect((void *)areas[PROTECTED_IN_BLOCK].lo, AREA, PROT_READ | PROT_WRITE);
}

static void make_lists(void)
{
    for (; live.count; live.count--)
        free((void *)live.items[live.count - 1].lo);
    for (int k = 0; k < LISTS; k++) {
        heads[k] = stale_pointer();
        for (int length = (int)roll(LONGEST); length > 0; length--) {
            struct node *node = malloc(sizeof *node + (roll(8) ? 0 : roll(3000)));
            *node = (struct node){heads[k], k};
            heads[k] = node;
            OFL_PUSH(&live, ofl_range_at(node, sizeof *node));
        }
    }
}

/* As for `for (p = table[i]; ...; p = p->next) p->value++`.  With a stride, as for `p[j].next`. */
static struct ofl_closure walk_from(struct ofl_range table, int64_t stride)
{
    struct offload_flow next = {.kind = OFFLOAD_FLOW_LOAD, .stride = stride};
    struct ofl_node node = {OFFLOAD_READ | OFFLOAD_WRITE, true, stride != 0, {&next, 1, 1}};
    struct offload_summary summary = {.node_count = 1};
    struct ofl_part part = {.summary = &summary};
    struct ofl_program program = {.parts = {&part, 1, 1}, .nodes = {&node, 1, 1}};
    struct ofl_root root = {table, table.lo, sizeof(void *), 0, OFL_ROOT_TABLE, 0};
    struct ofl_closure closure = {0};
    ofl_follow(NULL, &program, &(ofl_roots){&root, 1, 1}, SIZE_MAX, &closure);
    return closure;
}

static void free_closure(struct ofl_closure *closure)
{
    free(closure->by_node[0].items);
    free(closure->by_node);
    free(closure->by_callees[0].items);
    free(closure->by_callees[1].items);
    free(closure->scanned.items);
    free(closure->footprints.items);
}

static bool is_used(const struct ofl_closure *closure, struct ofl_range range)
{
    for (size_t k = 0; k < closure->footprints.count; k++)
        if (ofl_contains(closure->footprints.items[k].range, range))
            return true;
    return false;
}

static bool is_known_object(uintptr_t address)
{
    struct ofl_allocation allocation;
    return ofl_allocation_at(address, &allocation) && !(allocation.flags & OFL_ALLOCATION_LOOSE);
}

static void check_walk(int64_t stride)
{
    struct ofl_closure closure = walk_from(ofl_range_at(heads, sizeof heads), stride);
    for (size_t k = 0; k < live.count; k++)
        if (!ofl_ranges_meet(&closure.by_node[0], live.items[k]) ||
            !is_used(&closure, live.items[k]))
            ck_abort_msg("the live node at %#lx is missing", live.items[k].lo);
    ck_assert(!ofl_ranges_meet(&closure.by_node[0], areas[OWN_PAGES]));
    ck_assert(!is_known_object(areas[OWN_SMALL].lo) && !is_known_object(areas[OWN_LARGE].lo));
    free_closure(&closure);
}

/* A stride has each allocation scanned whole, and a sanitizer's mappings are terabytes. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

static void check_rounds(int rounds)
{
    make_areas();
    for (int round = 0; round < rounds; round++) {
        make_lists();
        check_walk(round == 5 && !IS_SANITIZED ? 4 * sizeof(struct node) : 0);
    }
    lift_protection();
}

START_TEST(finds_live_nodes_among_stale_pointers)
{
    check_rounds(48);
}
END_TEST

/* As a container's profile may. */
START_TEST(does_without_process_vm_readv)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    check_rounds(4);
}
END_TEST

static atomic_bool stop;

static void *come_and_go(void *block)
{
    while (!stop) {
        mprotect(block, AREA, PROT_NONE);
        mprotect(block, AREA, PROT_READ | PROT_WRITE);
    }
    return NULL;
}

START_TEST(survives_memory_that_goes_while_it_is_read)
{
    pthread_t thread;
    make_areas();
    free((void *)areas[JUNK].lo);
    areas[JUNK] = ofl_range_at(memset(aligned_alloc(OFL_PAGE, AREA), 0, AREA), AREA);
    ck_assert_int_eq(pthread_create(&thread, NULL, come_and_go, (void *)areas[JUNK].lo), 0);
    for (int round = 0; round < 32; round++) {
        make_lists();
        check_walk(0);
    }
    stop = true;
    pthread_join(thread, NULL);
    lift_protection();
}
END_TEST

static size_t addresses_in_use(void)
{
    char line[64];
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10) * OFL_PAGE;
}

START_TEST(reaches_everything_when_it_runs_out_of_memory)
{
    enum { NODES = 1 << 19 };
    if (IS_SANITIZED) /* whose allocator stops the program */
        return;
    heads[0] = NULL;
    for (int k = 0; k < NODES; k++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){heads[0], k};
        heads[0] = node;
    }
    size_t allowed = addresses_in_use() + 8 * OFL_MIB;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){allowed, allowed}), 0);
    struct ofl_closure closure = walk_from(ofl_range_at(heads, sizeof *heads), 0);
    ck_assert(is_used(&closure, OFL_EVERYWHERE));
    ck_assert(ofl_contains(closure.by_node[0].items[0], OFL_EVERYWHERE));
}
END_TEST

START_TEST(passes_over_a_pool_and_finds_what_leaves_it)
{
    enum { NODES = 1 << 20 };
    struct node *pool = calloc(NODES, sizeof *pool), *outside = calloc(1, sizeof *outside);
    for (int k = 1; k < NODES; k++)
        pool[k - 1].next = &pool[k];
    pool[NODES - 1].next = outside;
    heads[0] = pool;
    struct ofl_closure closure = walk_from(ofl_range_at(heads, sizeof *heads), 0);
    ck_assert(is_used(&closure, ofl_range_at(pool, NODES * sizeof *pool)));
    ck_assert(is_used(&closure, ofl_range_at(outside, sizeof *outside)));
    ck_assert_uint_lt(closure.steps, NODES / 4);
    free_closure(&closure);
    free(outside);
    free(pool);
}
END_TEST

START_TEST(peeks_around_a_hole_and_sees_what_has_been_written)
{
    static char copy[3 * OFL_PAGE];
    char *pages = memset(map(sizeof copy, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1), 1, sizeof copy);
    ck_assert_int_eq(mprotect(pages + OFL_PAGE, OFL_PAGE, PROT_NONE), 0);
    ofl_peek(memset(copy, 2, sizeof copy), ofl_range_at(pages, sizeof copy));
    for (size_t k = 0; k < sizeof copy; k += OFL_PAGE / 4)
        ck_assert_int_eq(copy[k], k / OFL_PAGE != 1);

    struct ofl_page_cache cache = {0};
    ck_assert_uint_eq(ofl_peek_word(&cache, (uintptr_t)pages + OFL_PAGE - 2), 0x0101);
    ck_assert_uint_eq(ofl_peek_word(&cache, (uintptr_t)pages), 0x0101010101010101);
    ofl_drop_pages(&cache, ofl_range_at(memset(pages + 8, 0, 8), 8));
    ck_assert_uint_eq(ofl_peek_word(&cache, (uintptr_t)pages + 8), 0);
    ofl_close_page_cache(&cache);
}
END_TEST

UNIT_TESTS(finds_live_nodes_among_stale_pointers, does_without_process_vm_readv,
           survives_memory_that_goes_while_it_is_read,
           reaches_everything_when_it_runs_out_of_memory,
           passes_over_a_pool_and_finds_what_leaves_it,
           peeks_around_a_hole_and_sees_what_has_been_written)
