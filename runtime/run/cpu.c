/* Runs a region on CPU threads.
 *
 * The iterations are cut into groups whose size depends only on the trip count and the work, and
 * the groups' results are merged in order.  So a reduction's bits do not depend on the threads.
 */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/settings.h"
#include "run/combine.h"

/* Operations in a group: a few microseconds' worth, which repays handing it to another thread. */
#define GROUP_WORK 16384.0
#define LARGEST_COPY (4 * OFL_MIB) /* of an updated array, for each thread */

enum { MAX_GROUPS = 512 };

struct job {
    struct ofl_run *run;
    uint64_t group_size, groups;
    int workers;
    uint64_t *partials;
    struct ofl_range *tallied; /* for each tally; empty if its updates must be atomic */
    pthread_mutex_t tally_lock;
    /* Each worker starts on a share of its own, which keeps its data in its cache between runs. */
    struct share {
        _Alignas(64) _Atomic uint64_t next;
        uint64_t end;
    } * shares;
};

static void *open_copy(const struct job *job, int number, uint64_t *slots)
{
    const struct offload_tally *tally = &job->run->region->tallies[number];
    struct ofl_range original = job->tallied[number];
    void *copy = NULL;
    if (!ofl_is_empty(original)) {
        copy = ofl_reallocate(NULL, ofl_size(original), 1);
        ofl_fill_identity(tally->combiner, tally->type, copy,
                          ofl_size(original) / ofl_type_size(tally->type));
    }
    slots[tally->slot] = copy ? (uintptr_t)copy - original.lo : 0;
    return copy;
}

/* Elements that this thread did not update are left alone: they may be someone else's. */
static void close_copy(struct job *job, int number, char *copy)
{
    const struct offload_tally *tally = &job->run->region->tallies[number];
    size_t size = ofl_type_size(tally->type);
    _Alignas(16) char identity[16];
    ofl_fill_identity(tally->combiner, tally->type, identity, 1);
    pthread_mutex_lock(&job->tally_lock);
    for (size_t at = 0; copy && at + size <= ofl_size(job->tallied[number]); at += size)
        if (memcmp(copy + at, identity, size) != 0)
            ofl_combine(tally->combiner, tally->type, (char *)job->tallied[number].lo + at,
                        copy + at, 1);
    pthread_mutex_unlock(&job->tally_lock);
    free(copy);
}

static void work(void *argument, int worker)
{
    struct job *job = argument;
    const struct offload_region *region = job->run->region;
    uint64_t slots[region->slot_count + 1];
    void *copies[region->tally_count + 1];
    memcpy(slots, job->run->slots, region->slot_count * sizeof *slots);
    for (int k = 0; k < region->tally_count; k++)
        copies[k] = open_copy(job, k, slots);

    bool was_inside = ofl_inside_region;
    ofl_inside_region = true;
    for (int k = 0; k < job->workers; k++) {
        struct share *share = &job->shares[(worker + k) % job->workers];
        for (uint64_t group; share->next < share->end && (group = share->next++) < share->end;) {
            uint64_t first = group * job->group_size;
            job->run->variant->cpu(slots, first, ofl_min(first + job->group_size, job->run->trips),
                                   job->partials + group * region->result_words);
        }
    }
    ofl_inside_region = was_inside;
    for (int k = 0; k < region->tally_count; k++)
        close_copy(job, k, copies[k]);
}

/* The memory that a tally updates, if it is small and nothing else in the region touches it. */
static struct ofl_range range_to_copy(struct ofl_run *run, const struct offload_tally *tally,
                                      int workers)
{
    const struct offload_summary *summary = &run->region->summary;
    const struct offload_access *access = &summary->accesses[tally->access];
    struct ofl_range range = ofl_hull(&run->frame, access), none = {0, 0};
    if (ofl_size(range) > LARGEST_COPY || (double)ofl_size(range) * workers > ofl_work(run) ||
        range.lo % ofl_type_size(tally->type))
        return none;
    for (int k = 0; k < summary->access_count; k++) {
        struct offload_check apart = {OFFLOAD_CHECK_DISJOINT, tally->access, k, false};
        bool feeds_update =
            (summary->accesses[k].flags & (OFFLOAD_UPDATE | OFFLOAD_WRITE)) == OFFLOAD_UPDATE;
        if (k != tally->access && !feeds_update &&
            ofl_failed_check(&run->frame, &run->state->program, (struct offload_checks){&apart, 1}))
            return none;
    }
    return range;
}

static void bring_data_home(struct ofl_run *run)
{
    ofl_uses uses = {0};
    ofl_add_footprint(&run->frame, &run->state->program, NULL, &uses);
    ofl_host_acquire(run->frame.space, &uses);
    free(uses.items);
}

void ofl_run_on_cpu(struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    struct job job = {.run = run, .tally_lock = PTHREAD_MUTEX_INITIALIZER};
    double wanted = ofl_work(run) / GROUP_WORK;
    job.group_size =
        ofl_divide_up(run->trips, wanted < MAX_GROUPS ? 1 + (uint64_t)wanted : MAX_GROUPS);
    job.groups = ofl_divide_up(run->trips, job.group_size);
    job.workers = (int)ofl_min(job.groups, ofl_settings()->threads);
    if (job.workers > 1 && run->state->program.shared_update) {
        ofl_tell(
            run->state,
            "this region runs on one CPU thread: '%s' updates memory that iterations may share",
            run->state->program.shared_update);
        job.workers = 1;
    }
    if (run->frame.space)
        bring_data_home(run);

    struct share shares[job.workers];
    struct ofl_range tallied[region->tally_count + 1];
    for (int k = 0; k < job.workers; k++) {
        atomic_init(&shares[k].next, job.groups * k / job.workers);
        shares[k].end = job.groups * (k + 1) / job.workers;
    }
    for (int k = 0; k < region->tally_count; k++)
        tallied[k] = range_to_copy(run, &region->tallies[k], job.workers);
    job.shares = shares;
    job.tallied = tallied;
    job.partials = ofl_allocate(job.groups * region->result_words, sizeof *job.partials);

    ofl_pool_run(job.workers, work, &job);

    for (uint64_t group = 0; group < job.groups; group++)
        ofl_merge_results(region, run->totals, job.partials + group * region->result_words);
    free(job.partials);
}
