/* Gives CPU threads their slots and their copies of updated arrays, and combines the copies. */
#include "exec/team.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/threads.h"
#include "base/trace.h"
#include "exec/combine.h"
#include "exec/suspend.h"

#define LARGEST_COPY (32 * OFL_MIB)  /* of an updated array, for each thread */
#define MERGED_AT_ONCE (8 * OFL_KIB) /* by one thread, from all copies */

enum { CACHE_LINE = 64 }; /* a copy starts on one, so that vectors do not straddle two */

/* The memory that a tally updates, if it is small and nothing else in the region, or in what it
 * calls, touches it. */
static struct ofl_range range_to_copy(struct ofl_run *run, const struct offload_tally *tally,
                                      int copies)
{
    const struct offload_summary *summary = &run->region->summary;
    const struct offload_access *access = &summary->accesses[tally->access];
    struct ofl_range range = ofl_hull(&run->frame, access), none = {0, 0};
    if (ofl_size(range) > LARGEST_COPY || (double)ofl_size(range) * copies > ofl_work(run) ||
        range.lo % ofl_type_size(tally->type))
        return none;
    if (summary->call_count && summary->node_count &&
        ofl_ranges_meet(&ofl_closure_of(&run->frame, &run->state->program)->by_callees[true],
                        range))
        return none;
    for (int k = 0; k < summary->access_count; k++) {
        struct offload_check apart = {OFFLOAD_CHECK_DISJOINT, tally->access, k, OFFLOAD_NONE};
        bool feeds_update =
            (summary->accesses[k].flags & (OFFLOAD_UPDATE | OFFLOAD_WRITE)) == OFFLOAD_UPDATE;
        if (k != tally->access && !feeds_update &&
            ofl_failed_check(&run->frame, &run->state->program, (struct offload_checks){&apart, 1}))
            return none;
    }
    range.hi -= ofl_size(range) % ofl_type_size(tally->type);
    return range;
}

void ofl_form_crew(struct ofl_crew *crew, struct ofl_run *run, int size, bool apart)
{
    const struct offload_region *region = run->region;
    *crew = (struct ofl_crew){
        .region = region,
        .site = run->state->site,
        .code = run->variant->cpu,
        .size = size,
        .prints = run->state->program.prints,
        .copied = ofl_allocate(region->tally_count, sizeof *crew->copied),
        .slots = ofl_allocate(region->slot_count, sizeof *crew->slots),
        .own_slots = ofl_allocate(size, sizeof *crew->own_slots),
    };
    memcpy(crew->slots, run->slots, region->slot_count * sizeof *crew->slots);
    for (int k = 0; k < region->tally_count; k++) {
        if ((size > 1 || apart) && !(run->variant->flags & OFFLOAD_NEEDS_CENSUS))
            crew->copied[k] = range_to_copy(run, &region->tallies[k], size);
        crew->slots[region->tallies[k].slot] = size > 1 ? (uint64_t)OFFLOAD_NONE : 0;
    }
}

/* Each member fills its own copies, so that they start in its cache. */
static uint64_t *make_own_slots(const struct ofl_crew *crew)
{
    const struct offload_region *region = crew->region;
    uint64_t *slots = ofl_allocate(region->slot_count, sizeof *slots);
    memcpy(slots, crew->slots, region->slot_count * sizeof *slots);
    for (int k = 0; k < region->tally_count; k++) {
        const struct offload_tally *tally = &region->tallies[k];
        size_t bytes = ofl_size(crew->copied[k]);
        if (!bytes)
            continue;
        void *copy;
        if (posix_memalign(&copy, CACHE_LINE, bytes) != 0)
            ofl_die("out of host memory: cannot allocate %zu bytes", bytes);
        ofl_fill_identity(tally->combiner, tally->type, copy, bytes / ofl_type_size(tally->type));
        slots[tally->slot] = (uintptr_t)copy - crew->copied[k].lo;
    }
    return slots;
}

struct merge {
    const struct ofl_crew *crew;
    const struct offload_tally *tally;
    struct ofl_range original;
    _Atomic uintptr_t next;
};

/* Elements that no thread updated are left alone: they may be someone else's. */
static void merge_part(const struct merge *merge, struct ofl_range part)
{
    enum offload_combiner op = merge->tally->combiner;
    enum offload_type type = merge->tally->type;
    size_t size = ofl_type_size(type), count = ofl_size(part) / size;
    _Alignas(16) char sum[MERGED_AT_ONCE], identity[16];
    ofl_fill_identity(op, type, identity, 1);
    ofl_fill_identity(op, type, sum, count);
    for (int member = 0; member < merge->crew->size; member++) {
        const uint64_t *slots = merge->crew->own_slots[member];
        if (slots)
            ofl_combine(op, type, sum, (const void *)(part.lo + slots[merge->tally->slot]), count);
    }
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last < count && memcmp(sum + last * size, identity, size) != 0;)
            last++;
        ofl_combine(op, type, (char *)part.lo + first * size, sum + first * size, last - first);
    }
}

static void merge_parts(void *argument, int worker)
{
    (void)worker;
    struct merge *merge = argument;
    for (uintptr_t at; (at = atomic_fetch_add(&merge->next, MERGED_AT_ONCE)) < merge->original.hi;)
        merge_part(merge, (struct ofl_range){at, ofl_min(at + MERGED_AT_ONCE, merge->original.hi)});
}

static void merge_copies(const struct ofl_crew *crew, int tally)
{
    struct merge merge = {crew, &crew->region->tallies[tally], crew->copied[tally],
                          crew->copied[tally].lo};
    ofl_pool_run((int)ofl_divide_up(ofl_size(merge.original), MERGED_AT_ONCE), merge_parts, &merge);
}

/* Leaves the members as if they had not worked yet. */
static void give_up_copies(void *argument)
{
    struct ofl_crew *crew = argument;
    for (int k = 0; k < crew->region->tally_count; k++) {
        if (ofl_is_empty(crew->copied[k]))
            continue;
        merge_copies(crew, k);
        for (int member = 0; member < crew->size; member++)
            if (crew->own_slots[member])
                free((void *)(crew->copied[k].lo +
                              crew->own_slots[member][crew->region->tallies[k].slot]));
    }
    for (int member = 0; member < crew->size; member++) {
        free(crew->own_slots[member]);
        crew->own_slots[member] = NULL;
    }
}

static void attend_to_signals(struct ofl_crew *crew)
{
    if (crew->signalled_at == 0)
        crew->signalled_at = ofl_now();
    if (ofl_now() - crew->signalled_at < OFL_SIGNAL_SECONDS)
        return;
    ofl_suspend_for_postponed(give_up_copies, crew);
    crew->signalled_at = 0;
}

void ofl_crew_iterate(struct ofl_crew *crew, int member, uint64_t first, uint64_t last,
                      uint64_t *partial)
{
    if (crew->region->tally_count && !crew->own_slots[member])
        crew->own_slots[member] = make_own_slots(crew);
    double start = ofl_trace_time();
    bool was_inside = ofl_inside_region;
    ofl_inside_region = true;
    crew->code(crew->own_slots[member] ? crew->own_slots[member] : crew->slots, first, last,
               partial);
    ofl_inside_region = was_inside;
    ofl_trace(OFL_TRACK_CPU, crew->site, start, ofl_trace_time(), last - first);
    ofl_pool_safepoint(true);
    if (member == 0 && !crew->prints && ofl_is_handler_waiting())
        attend_to_signals(crew);
}

void ofl_disband_crew(struct ofl_crew *crew)
{
    give_up_copies(crew);
    free(crew->own_slots);
    free(crew->slots);
    free(crew->copied);
}
