/* Gives CPU threads their kernel arguments and their copies of updated arrays, and combines the
 * copies. */
#include "exec/team.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/threads.h"
#include "base/trace.h"
#include "exec/combine.h"
#include "exec/math_errors.h"
#include "exec/suspend.h"

#define LARGEST_COPY (32 * OFL_MIB)  /* of an updated array, for each thread */
#define MERGED_AT_ONCE (8 * OFL_KIB) /* by one thread, from all copies */

enum { CACHE_LINE = 64 }; /* a copy starts on one, so that vectors do not straddle two */

/* The memory that an array reduction updates, if it is small and nothing else in the region, or in
 * what it calls, touches it. */
static struct ofl_range range_to_copy(struct ofl_run *run,
                                      const struct offload_array_reduction *array_reduction,
                                      int copies)
{
    const struct offload_summary *summary = &run->region->summary;
    const struct offload_access *access = &summary->accesses[array_reduction->access];
    struct ofl_range range = ofl_hull(&run->frame, access), none = {0, 0};
    if (ofl_size(range) > LARGEST_COPY || (double)ofl_size(range) * copies > ofl_work(run) ||
        range.lo % ofl_type_size(array_reduction->type))
        return none;
    if (summary->call_count && summary->node_count &&
        ofl_ranges_meet(&ofl_closure_of(&run->frame, &run->state->program)->by_callees[true],
                        range))
        return none;
    for (int k = 0; k < summary->access_count; k++) {
        struct offload_check apart = {OFFLOAD_CHECK_DISJOINT, array_reduction->access, k,
                                      OFFLOAD_NONE};
        bool feeds_update =
            (summary->accesses[k].flags & (OFFLOAD_UPDATE | OFFLOAD_WRITE)) == OFFLOAD_UPDATE;
        if (k != array_reduction->access && !feeds_update &&
            ofl_failed_check(&run->frame, &run->state->program, (struct offload_checks){&apart, 1}))
            return none;
    }
    range.hi -= ofl_size(range) % ofl_type_size(array_reduction->type);
    return range;
}

void ofl_form_team(struct ofl_team *team, struct ofl_run *run, int size, bool apart)
{
    const struct offload_region *region = run->region;
    *team = (struct ofl_team){
        .region = region,
        .site = run->state->site,
        .run = run,
        .size = size,
        .prints = run->state->program.prints,
        .copied = ofl_allocate(region->array_reduction_count, sizeof *team->copied),
        .kernel_args = ofl_allocate(region->kernel_arg_count, sizeof *team->kernel_args),
        .own_args = ofl_allocate(size, sizeof *team->own_args),
    };
    memcpy(team->kernel_args, run->kernel_args,
           region->kernel_arg_count * sizeof *team->kernel_args);
    for (int k = 0; k < region->array_reduction_count; k++) {
        if ((size > 1 || apart) && !(run->version->flags & OFFLOAD_NEEDS_CENSUS))
            team->copied[k] = range_to_copy(run, &region->array_reductions[k], size);
        team->kernel_args[region->array_reductions[k].kernel_arg] =
            size > 1 ? (uint64_t)OFFLOAD_NONE : 0;
    }
}

/* Each member fills its own copies, so that they start in its cache. */
static uint64_t *make_own_args(const struct ofl_team *team)
{
    const struct offload_region *region = team->region;
    uint64_t *kernel_args = ofl_allocate(region->kernel_arg_count, sizeof *kernel_args);
    memcpy(kernel_args, team->kernel_args, region->kernel_arg_count * sizeof *kernel_args);
    for (int k = 0; k < region->array_reduction_count; k++) {
        const struct offload_array_reduction *array_reduction = &region->array_reductions[k];
        size_t bytes = ofl_size(team->copied[k]);
        if (!bytes)
            continue;
        void *copy;
        if (posix_memalign(&copy, CACHE_LINE, bytes) != 0)
            ofl_die("out of host memory: cannot allocate %zu bytes", bytes);
        ofl_fill_identity(array_reduction->combiner, array_reduction->type, copy,
                          bytes / ofl_type_size(array_reduction->type));
        kernel_args[array_reduction->kernel_arg] = (uintptr_t)copy - team->copied[k].lo;
    }
    return kernel_args;
}

struct merge {
    const struct ofl_team *team;
    const struct offload_array_reduction *array_reduction;
    struct ofl_range original;
    _Atomic uintptr_t next;
};

/* Elements that no thread updated are left alone: they may be someone else's. */
static void merge_part(const struct merge *merge, struct ofl_range part)
{
    enum offload_combiner op = merge->array_reduction->combiner;
    enum offload_type type = merge->array_reduction->type;
    size_t size = ofl_type_size(type), count = ofl_size(part) / size;
    _Alignas(16) char sum[MERGED_AT_ONCE], identity[16];
    ofl_fill_identity(op, type, identity, 1);
    ofl_fill_identity(op, type, sum, count);
    for (int member = 0; member < merge->team->size; member++) {
        const uint64_t *kernel_args = merge->team->own_args[member];
        if (kernel_args)
            ofl_combine(op, type, sum,
                        (const void *)(part.lo + kernel_args[merge->array_reduction->kernel_arg]),
                        count);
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

static void merge_copies(const struct ofl_team *team, int array_reduction)
{
    struct merge merge = {team, &team->region->array_reductions[array_reduction],
                          team->copied[array_reduction], team->copied[array_reduction].lo};
    ofl_pool_run((int)ofl_divide_up(ofl_size(merge.original), MERGED_AT_ONCE), merge_parts, &merge);
}

/* Leaves the members as if they had not worked yet. */
static void give_up_copies(void *argument)
{
    struct ofl_team *team = argument;
    for (int k = 0; k < team->region->array_reduction_count; k++) {
        if (ofl_is_empty(team->copied[k]))
            continue;
        merge_copies(team, k);
        for (int member = 0; member < team->size; member++)
            if (team->own_args[member])
                free(
                    (void *)(team->copied[k].lo +
                             team->own_args[member][team->region->array_reductions[k].kernel_arg]));
    }
    for (int member = 0; member < team->size; member++) {
        free(team->own_args[member]);
        team->own_args[member] = NULL;
    }
}

static void attend_to_signals(struct ofl_team *team)
{
    if (team->signalled_at == 0)
        team->signalled_at = ofl_now();
    if (ofl_now() - team->signalled_at < OFL_SIGNAL_SECONDS)
        return;
    ofl_suspend_for_postponed(give_up_copies, team);
    team->signalled_at = 0;
}

void ofl_team_iterate(struct ofl_team *team, int member, uint64_t first, uint64_t last,
                      uint64_t *partial)
{
    if (team->region->array_reduction_count && !team->own_args[member])
        team->own_args[member] = make_own_args(team);
    double start = ofl_trace_time();
    ofl_iterate(team->run, team->own_args[member] ? team->own_args[member] : team->kernel_args,
                first, last, partial);
    ofl_trace(OFL_TRACK_CPU, team->site, start, ofl_trace_time(), last - first);
    ofl_pool_safepoint(true);
    if (member == 0 && !team->prints && ofl_is_handler_waiting())
        attend_to_signals(team);
}

size_t ofl_stack_for(const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    bool is_shallow =
        !region->summary.call_count && !region->allocates && region->arena == OFFLOAD_NONE;
    return is_shallow ? OFL_SMALL_STACK : ofl_stack_for_threads();
}

void ofl_disband_team(struct ofl_team *team)
{
    give_up_copies(team);
    free(team->own_args);
    free(team->kernel_args);
    free(team->copied);
}
