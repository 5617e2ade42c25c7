/* Threads take parts from one counter. */
#include "base/parts.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/pool.h"
#include "base/raw.h"

#define COPIED_AT_ONCE (256 * OFL_KIB)

struct job {
    _Atomic uintptr_t next;
    uintptr_t end;
    size_t size;
    ofl_part_task *task;
    void *argument;
};

static void take_parts(void *argument, int worker)
{
    (void)worker;
    struct job *job = argument;
    for (uintptr_t at; (at = atomic_fetch_add(&job->next, job->size)) < job->end;)
        job->task((struct ofl_range){at, ofl_min(at + job->size, job->end)}, job->argument);
}

void ofl_for_parts(struct ofl_range range, size_t size, ofl_part_task *task, void *argument)
{
    ofl_pool_run((int)ofl_min(ofl_divide_up(ofl_size(range), size), INT32_MAX), take_parts,
                 &(struct job){range.lo, range.hi, size, task, argument});
}

struct pairing {
    uintptr_t distance; /* from a byte to its saved copy */
    _Atomic bool differs;
};

static bool for_each_pair(const ofl_ranges *ranges, const char *saved, ofl_part_task *task)
{
    struct pairing pairing = {0};
    for (size_t k = 0; k < ranges->count; saved += ofl_size(ranges->items[k++])) {
        pairing.distance = (uintptr_t)saved - ranges->items[k].lo;
        ofl_for_parts(ranges->items[k], COPIED_AT_ONCE, task, &pairing);
    }
    return !pairing.differs;
}

static char *copy_of(uintptr_t address, const struct pairing *pairing)
{
    return (char *)(address + pairing->distance);
}

static void save(struct ofl_range part, void *pairing)
{
    ofl_raw_copy(copy_of(part.lo, pairing), (const void *)part.lo, ofl_size(part));
}

static void compare(struct ofl_range part, void *argument)
{
    struct pairing *pairing = argument;
    if (!pairing->differs &&
        ofl_raw_compare((const void *)part.lo, copy_of(part.lo, pairing), ofl_size(part)) != 0)
        pairing->differs = true;
}

static void restore(struct ofl_range part, void *pairing)
{
    for (uintptr_t at = part.lo; at < part.hi; at++)
        if (ofl_raw_compare((const void *)at, copy_of(at, pairing), 1) != 0)
            ofl_raw_copy((void *)at, copy_of(at, pairing), 1);
}

char *ofl_save_ranges(const ofl_ranges *ranges)
{
    char *saved = malloc(ofl_ranges_size(ranges) + 1);
    if (saved)
        for_each_pair(ranges, saved, save);
    return saved;
}

bool ofl_ranges_hold(const ofl_ranges *ranges, const char *saved)
{
    return for_each_pair(ranges, saved, compare);
}

void ofl_restore_ranges(const ofl_ranges *ranges, const char *saved)
{
    for_each_pair(ranges, saved, restore);
}
