/* The coherence layer on the simulated GPU, against a flat array that holds what every byte should
 * be.  Fills and copies stand in for kernels. */
#include <stdlib.h>
#include <string.h>

#include "coherence/access.h"
#include "coherence/backing.h"
#include "coherence/eviction.h"
#include "coherence/glue.h"
#include "unit.h"

enum { SIZE = 160 << 10, STEPS = 1200, SEEDS = 4 };

static unsigned char *memory, expected[SIZE], *seen;
static struct ofl_space *space;
static unsigned seed;

static size_t below(size_t limit)
{
    return rand_r(&seed) % limit;
}

static unsigned char *expected_at(uintptr_t address)
{
    return expected + (address - (uintptr_t)memory);
}

/* Sizes lie on both sides of every threshold: a word, a page, and the smallest unpacked copy. */
static struct ofl_range any_range(void)
{
    size_t size = 1 + below((size_t)4 << below(16));
    return ofl_range_at(memory + below(SIZE - size), size);
}

static struct ofl_footprint any_use(unsigned flags)
{
    struct ofl_footprint footprint = {.range = any_range(), .flags = flags};
    size_t size = ofl_size(footprint.range);
    footprint.run = size;
    if (size >= 16 && below(3) == 0) {
        footprint.period = size / (2 + below(7));
        footprint.run = 1 + below(footprint.period - 1);
        footprint.range.hi =
            footprint.range.lo + (size / footprint.period - 1) * footprint.period + footprint.run;
    }
    return footprint;
}

#define FOR_EACH_RUN(at, footprint)                                      \
    for (uintptr_t at = (footprint).range.lo; at < (footprint).range.hi; \
         at += (footprint).period ? (footprint).period : (footprint).run)

/* An exact use writes all of each run, and any other some of it. */
static struct ofl_range written_part(const struct ofl_footprint *footprint, uintptr_t at)
{
    size_t skipped = footprint->flags & OFL_FOOTPRINT_EXACT ? 0 : below(footprint->run);
    size_t size = footprint->flags & OFL_FOOTPRINT_EXACT ? footprint->run
                                                         : below(footprint->run - skipped + 1);
    return (struct ofl_range){at + skipped, at + skipped + size};
}

static void write_on_host(struct ofl_range range)
{
    int byte = (int)below(256);
    memset((void *)range.lo, byte, ofl_size(range));
    memset(expected_at(range.lo), byte, ofl_size(range));
}

static bool is_current(const void *bytes, uintptr_t address, size_t size)
{
    return memcmp(bytes, expected_at(address), size) == 0;
}

static unsigned any_write(void)
{
    static const unsigned kinds[] = {OFL_FOOTPRINT_EXACT, OFL_FOOTPRINT_EXACT | OFL_FOOTPRINT_READ,
                                     0, OFL_FOOTPRINT_POINTERS};
    return OFL_FOOTPRINT_WRITE | kinds[below(4)];
}

/* ---- Steps.  Each returns whether what it read was current. ---- */

static bool host_loop(void)
{
    struct ofl_footprint both[] = {any_use(OFL_FOOTPRINT_READ), any_use(any_write())};
    bool current = true;
    ofl_enter_space("loop");
    ofl_host_acquire(space, &(ofl_footprints){both, 2, 2});
    ofl_leave_space(space);
    FOR_EACH_RUN(at, both[0])
    current &= is_current((void *)at, at, both[0].run);
    FOR_EACH_RUN(at, both[1])
    write_on_host(written_part(&both[1], at));
    return current;
}

/* As compiled code does it: the runtime is called only if the filter says so. */
static void guard(struct ofl_range range, unsigned footprint_flags)
{
    unsigned mark = footprint_flags & OFL_FOOTPRINT_WRITE ? OFFLOAD_MARK_WRITE : OFFLOAD_MARK_READ;
    if (offload_v2_resident &&
        (ofl_size(range) > OFFLOAD_FILTER_REACH ||
         (offload_v2_resident[(range.lo >> OFFLOAD_FILTER_SHIFT) % OFFLOAD_FILTER_SIZE] & mark)))
        ofl_touch(range, footprint_flags, "guard");
    if (below(8) == 0)
        ofl_relieve_filter(any_range().lo, below(2), "relief");
}

static bool host_reads(void)
{
    bool current = true;
    for (size_t count = below(6); count--;) {
        struct ofl_range range = below(2) ? any_range() : ofl_range_at(memory + 9000 * count, 8);
        guard(range, OFL_FOOTPRINT_READ);
        current &= is_current((void *)range.lo, range.lo, ofl_size(range));
    }
    return current;
}

static bool host_write(void)
{
    struct ofl_range range = any_range();
    guard(range, OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT);
    write_on_host(range);
    return true;
}

static void fill_runs(const struct ofl_footprint *footprint)
{
    FOR_EACH_RUN(at, *footprint)
    {
        struct ofl_range part = written_part(footprint, at);
        int byte = (int)below(256);
        if (!ofl_is_empty(part))
            space->device->fill(space->compute_stream, ofl_mirror(space, part.lo), byte,
                                ofl_size(part));
        memset(expected_at(part.lo), byte, ofl_size(part));
    }
}

static bool region(void)
{
    static const unsigned units[] = {0, 0, OFL_FOOTPRINT_LOOSE,
                                     OFL_FOOTPRINT_LOOSE | OFL_FOOTPRINT_TRANSIENT};
    struct ofl_footprint both[] = {any_use(OFL_FOOTPRINT_READ),
                                   any_use(any_write() | units[below(4)])};
    ofl_footprints footprints = {both, 2, 2};
    bool current = true;
    ofl_enter_space("region");
    ck_assert(ofl_make_room(space, &footprints) && ofl_device_acquire(space, &footprints));
    if (below(2)) { /* otherwise the work stays queued, so that a missing wait shows */
        struct ofl_range range = both[0].range;
        space->device->download(space->compute_stream, seen, ofl_mirror(space, range.lo),
                                ofl_size(range));
        space->device->await_stream(space->compute_stream);
        FOR_EACH_RUN(at, both[0])
        current &= is_current(seen + (at - range.lo), at, both[0].run);
    }
    fill_runs(&both[1]);
    ofl_device_commit(space, &footprints);
    ofl_leave_space(space);
    return current;
}

/* Another thread writes a byte that a region might have written, but did not. */
static bool neighbour(void)
{
    struct ofl_footprint footprint = {.range = any_range(),
                                      .flags = OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_LOOSE};
    ofl_footprints footprints = {&footprint, 1, 1};
    struct ofl_range theirs = {footprint.range.lo, footprint.range.lo + 1};
    ofl_enter_space("neighbour");
    ofl_host_acquire_range(space, theirs, OFL_FOOTPRINT_READ);
    ck_assert(ofl_make_room(space, &footprints) && ofl_device_acquire(space, &footprints));
    ofl_device_commit(space, &footprints);
    write_on_host(theirs);
    ofl_host_acquire_range(space, theirs, OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE);
    ofl_leave_space(space);
    return is_current((void *)theirs.lo, theirs.lo, 1);
}

static bool glue(void)
{
    struct ofl_assignment assignment = {any_use(OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT), 0, 7,
                                        OFL_ASSIGN};
    struct ofl_footprint to = assignment.to;
    if (below(2))
        assignment.from = (uintptr_t)memory + below(SIZE - ofl_size(to.range));
    if (assignment.from)
        assignment.kind = below(to.period ? OFL_MOVE : OFL_MOVE + 1);
    ofl_enter_space("glue");
    bool done = ofl_assign_on_device(space, &assignment, 1);
    ofl_leave_space(space);
    if (!done)
        return true;
    static unsigned char before[SIZE];
    memcpy(before, expected, SIZE);
    FOR_EACH_RUN(at, to)
    {
        uintptr_t source = assignment.from + (at - to.range.lo);
        if (assignment.from)
            memcpy(expected_at(at), before + (source - (uintptr_t)memory), to.run);
        else
            memset(expected_at(at), assignment.byte, to.run);
        if (assignment.kind == OFL_SWAP)
            memcpy(expected_at(source), before + (at - (uintptr_t)memory), to.run);
    }
    return true;
}

/* Other data takes one of the two granules that the limit allows, and `memory` lies across two. */
static bool evict(void)
{
    if (below(4))
        return true;
    size_t granule = space->device->granule;
    struct ofl_footprint footprint = {.range = ofl_range_at(memory + (2 + below(2)) * granule, 1),
                                      .flags = OFL_FOOTPRINT_READ};
    ofl_footprints footprints = {&footprint, 1, 1};
    ofl_enter_space("eviction");
    ck_assert(ofl_make_room(space, &footprints) && ofl_device_acquire(space, &footprints));
    ofl_device_commit(space, &footprints);
    ofl_leave_space(space);
    return true;
}

/* The bytes are freed, and their next owner fills them with no guard. */
static bool reuse(void)
{
    struct ofl_range range = any_range();
    ofl_enter_space("free");
    ofl_forget(space, range);
    ofl_leave_space(space);
    write_on_host(range);
    return true;
}

static bool give_up(void)
{
    if (below(8))
        return true;
    ofl_enter_space("call");
    ofl_flush(space);
    if (below(2))
        ofl_release_backing(space);
    space->company = below(2) ? OFL_ALONE : OFL_ACCOMPANIED;
    ofl_leave_space(space);
    return is_current(memory, (uintptr_t)memory, SIZE);
}

__attribute__((constructor)) static void set_environment(void)
{
    setenv("CK_FORK", "no", 1); /* a forked child cannot use the GPU */
    setenv("OFFLOAD_MEMORY_LIMIT", "4M", 1);
}

START_TEST(every_read_finds_the_last_write)
{
    static bool (*const steps[])(void) = {region,     region,     region,    host_loop,
                                          host_reads, host_write, neighbour, glue,
                                          evict,      reuse,      give_up};
    ck_assert_msg(ofl_open_space(), "%s", ofl_device_error);
    space = ofl_own_space;
    size_t granule = space->device->granule;
    memory = (unsigned char *)memset(aligned_alloc(granule, 5 * granule), 0, 5 * granule) +
             granule - SIZE / 2;
    space->device->enter();
    seen = space->device->pin(SIZE, NULL);
    space->device->leave();
    for (unsigned first = 1; first <= SEEDS; first++) {
        seed = first;
        for (int step = 0; step < STEPS; step++) {
            size_t kind = below(sizeof steps / sizeof *steps);
            if (!steps[kind]() || !ofl_states_are_valid(space))
                ck_abort_msg("seed %u, step %d, of kind %zu", first, step, kind);
        }
    }
}
END_TEST

static void commit_write(struct ofl_range range, unsigned flags)
{
    struct ofl_footprint footprint = {
        .range = range, .run = ofl_size(range), .flags = OFL_FOOTPRINT_WRITE | flags};
    ofl_footprints footprints = {&footprint, 1, 1};
    ck_assert(ofl_make_room(space, &footprints) && ofl_device_acquire(space, &footprints));
    ofl_device_commit(space, &footprints);
}

/* Every later launch would walk a span for each row. */
START_TEST(short_rows_leave_one_span)
{
    enum { ROW = 512 };
    ck_assert_msg(ofl_open_space(), "%s", ofl_device_error);
    space = ofl_own_space;
    space->company = OFL_ALONE;
    struct ofl_range all = ofl_range_at(calloc(SIZE, 1), SIZE);
    ofl_enter_space("region");
    for (int round = 0; round < 2; round++) {
        for (uintptr_t at = all.lo; at < all.hi; at += ROW)
            commit_write((struct ofl_range){at, at + ROW - 16}, OFL_FOOTPRINT_EXACT);
        if (round == 0)
            commit_write(all, 0);
        struct ofl_span first;
        ck_assert(ofl_map_next(&space->states, all.lo, &first));
        ck_assert(ofl_contains(first.range, all));
    }
    ofl_leave_space(space);
}
END_TEST

UNIT_TESTS(every_read_finds_the_last_write, short_rows_leave_one_span)
