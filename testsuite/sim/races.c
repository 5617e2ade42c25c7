/* Finds the races within a launch.  Threads take turns here, so a race does no harm unless it is
 * looked for.
 *
 * A turn is what a thread does between two waits.  Each byte remembers the turn that last wrote it
 * and one that has read it since.  Only barriers order the turns of different threads.
 *
 * These are no races: a store that leaves a byte as it is, unless another thread reads it later; a
 * plain load beside atomic updates; and a volatile load.
 */
#include <stdlib.h>
#include <string.h>

#include "device_calls.h"
#include "sim.h"

enum { PAGE = 4096, BUCKETS = 1 << 14, WARP = 32, WATCHED = 64 };

struct history {
    uint32_t writer : 31, is_atomic : 1, reader;
};

struct page {
    struct page *next_in_bucket, *next;
    uintptr_t number;
    struct history bytes[PAGE];
};

static struct page *buckets[BUCKETS], *pages_in_use, *spare_pages;

/* Turns count from 1 in each launch. */
static struct {
    uint32_t now, of_block, of_barrier; /* the first of each */
    uint16_t *threads;                  /* whose each turn since the barrier was */
    size_t room;
} turns;

/* Each thread's last __syncwarp. */
static struct meeting {
    unsigned mask;
    uint32_t next_turn;
} meetings[SIM_MAX_THREADS];

/* The bytes of the last store that are in a race if it changed them. */
static struct watch {
    const unsigned char *address;
    unsigned char before;
    const char *problem;
} watches[WATCHED];
static int watch_count;

static struct history *history_of(uintptr_t address)
{
    struct page **bucket = &buckets[address / PAGE % BUCKETS], *page = *bucket;
    while (page && page->number != address / PAGE)
        page = page->next_in_bucket;
    if (!page) {
        page = spare_pages ? spare_pages : calloc(1, sizeof *page);
        spare_pages = page->next;
        *page = (struct page){*bucket, pages_in_use, address / PAGE, {{0}}};
        *bucket = pages_in_use = page;
    }
    return &page->bytes[address % PAGE];
}

void sim_races_begin_launch(void)
{
    while (pages_in_use) {
        struct page *page = pages_in_use;
        pages_in_use = page->next;
        buckets[page->number % BUCKETS] = NULL;
        page->next = spare_pages;
        spare_pages = page;
    }
    turns.now = 0;
}

void sim_races_begin_block(void)
{
    turns.of_block = turns.of_barrier = turns.now + 1;
    memset(meetings, 0, sizeof meetings);
}

void sim_races_begin_turn(void)
{
    size_t place = ++turns.now - turns.of_barrier;
    if (place == turns.room) {
        turns.room = 2 * turns.room + SIM_MAX_THREADS;
        turns.threads = realloc(turns.threads, turns.room * sizeof *turns.threads);
    }
    turns.threads[place] = sim_position.thread.x;
}

void sim_races_pass_barrier(void)
{
    turns.of_barrier = turns.now + 1;
}

void sim_races_meet(unsigned thread, unsigned mask)
{
    meetings[thread] = (struct meeting){mask, turns.now + 1};
}

/* Each block has shared memory of its own. */
static bool is_concurrent(uint32_t turn, bool is_shared)
{
    if (turn < turns.of_barrier)
        return turn && turn < turns.of_block && !is_shared;
    unsigned self = sim_position.thread.x, other = turns.threads[turn - turns.of_barrier];
    return other != self && !(other / WARP == self / WARP && turn < meetings[self].next_turn &&
                              meetings[self].mask >> other % WARP & 1);
}

const char *sim_races_load(uintptr_t address, size_t size, bool is_shared)
{
    struct history *byte = NULL;
    for (uintptr_t at = address; at < address + size; at++) {
        byte = byte && at % PAGE ? byte + 1 : history_of(at);
        if (!byte->is_atomic && is_concurrent(byte->writer, is_shared))
            return "in a race: another thread writes what this one reads";
        if (!is_concurrent(byte->reader, is_shared))
            byte->reader = turns.now;
    }
    return NULL;
}

void sim_races_store(uintptr_t address, size_t size, bool is_shared, bool is_atomic)
{
    struct history *byte = NULL;
    for (uintptr_t at = address; at < address + size; at++) {
        byte = byte && at % PAGE ? byte + 1 : history_of(at);
        const char *problem = NULL;
        if (!(is_atomic && byte->is_atomic) && is_concurrent(byte->writer, is_shared))
            problem = "in a race: another thread writes what this one changes";
        else if (!is_atomic && is_concurrent(byte->reader, is_shared))
            problem = "in a race: another thread reads what this one changes";
        if (problem && watch_count < WATCHED)
            watches[watch_count++] = (struct watch){(void *)at, *(unsigned char *)at, problem};
        byte->writer = turns.now;
        byte->is_atomic = is_atomic;
    }
}

const char *sim_races_end_store(uintptr_t *address)
{
    while (watch_count) {
        const struct watch *watch = &watches[--watch_count];
        if (*watch->address != watch->before) {
            *address = (uintptr_t)watch->address;
            watch_count = 0;
            return watch->problem;
        }
    }
    return NULL;
}
