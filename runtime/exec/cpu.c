/* Runs a region on CPU threads.
 *
 * The iterations are cut into groups whose size depends only on the loop and its sizes, and
 * the groups' results are merged in order.  So a reduction's bits do not depend on the threads.
 */
#include "exec/cpu.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/settings.h"
#include "base/threads.h"
#include "exec/combine.h"
#include "exec/futures.h"
#include "exec/math_errors.h"
#include "exec/scan.h"
#include "exec/team.h"

/* A long run has more groups, so that none takes much over a millisecond. */
#define LONG_GROUP_WORK 4e6
enum { USUAL_GROUPS = 512, MOST_GROUPS = 16384 };

enum { FEWEST_COLUMNS = 256 }; /* in a group whose iterations are the columns of a matrix */

/* The most that a thread takes at once. */
#define BATCH_SECONDS 1e-3
enum { BATCH_GROUPS = 16, BATCH_ITERATIONS = 256 };

struct share {
    _Alignas(64) _Atomic uint64_t next;
    uint64_t end;
};

struct job {
    struct ofl_team team;
    uint64_t first, last, group_size;
    uint64_t groups, shuffle; /* the seed of their order, or 0 */
    uint64_t *partials;
    /* Each worker starts on a share of its own, which keeps its data in its cache between runs.
     * A job with a progress callback has one share, so that the groups done are always the first
     * ones. */
    struct share *shares;
    struct ofl_progress_callback *on_progress;
    uint64_t largest_batch;
    double start;
    _Atomic uint64_t done; /* iterations, counted only for a progress callback */
    _Atomic bool stopped;
};

static bool needs_one_thread(const struct ofl_run *run)
{
    return run->state->program.printing_callee || (run->version->flags & OFFLOAD_IN_ORDER);
}

static bool is_shuffled(const struct ofl_run *run)
{
    return ofl_settings()->shuffle && !needs_one_thread(run);
}

/* Iterations whose inner loops write side by side would take a cache line from each other on every
 * trip.  So a group has enough of them to fill two. */
static uint64_t least_group(const struct ofl_run *run)
{
    enum { TWO_LINES = 128, FEWEST_GROUPS = 16 };
    const struct offload_summary *summary = run->frame.summary;
    uint64_t least = 1;
    for (const struct offload_access *access = summary->accesses;
         access < summary->accesses + summary->access_count; access++) {
        if (!(access->flags & OFFLOAD_WRITE) || access->axis_count < 2)
            continue;
        int outermost = access->first_axis + access->axis_count - 1;
        uint64_t stride = llabs(ofl_value(&run->frame, summary->axes[outermost].stride).hi);
        least = stride ? ofl_max(least, TWO_LINES / stride) : least;
    }
    return ofl_min(least, ofl_divide_up(run->trips, FEWEST_GROUPS));
}

static uint64_t count_groups(const struct ofl_run *run, double work, uint64_t trips)
{
    if ((run->version->flags & OFFLOAD_IN_ORDER) && !(run->version->flags & OFFLOAD_WAVES))
        return 1;
    if (is_shuffled(run))
        return ofl_min(ofl_divide_up(trips, 1 + (ofl_settings()->shuffle - 1) % 3), MOST_GROUPS);
    if (run->version->flags & OFFLOAD_CPU_WALKS_ROWS)
        trips = ofl_divide_up(trips, FEWEST_COLUMNS);
    double groups = 1 + work / OFL_GROUP_WORK;
    if (groups > USUAL_GROUPS)
        groups = USUAL_GROUPS + work / LONG_GROUP_WORK;
    return ofl_min(trips, groups < 1 ? 1 : groups < MOST_GROUPS ? (uint64_t)groups : MOST_GROUPS);
}

int ofl_useful_workers(const struct ofl_run *run)
{
    int workers =
        (int)ofl_min(count_groups(run, ofl_work(run), run->trips), ofl_settings()->threads);
    return needs_one_thread(run) ? 1 : workers;
}

ofl_footprints ofl_footprints_of(struct ofl_run *run, uint64_t first, uint64_t last)
{
    ofl_footprints footprints = {0};
    bool whole = last - first == run->trips;
    if (run->region->summary.node_count) /* found once, for all iterations */
        ofl_closure_of(&run->frame, &run->state->program);
    if (!whole)
        ofl_narrow(&run->frame, first, last);
    ofl_add_footprint(&run->frame, &run->state->program, NULL, &footprints);
    if (!whole)
        ofl_narrow(&run->frame, 0, run->trips);
    return footprints;
}

/* Returns the number of iterations run. */
static uint64_t run_group(struct job *job, int worker, uint64_t group)
{
    enum { SCATTERING_PRIME = 1000003 }; /* greater than any number of groups */
    if (job->shuffle)
        group = (group + job->shuffle) * SCATTERING_PRIME % job->groups;
    uint64_t first = job->first + group * job->group_size;
    uint64_t size = ofl_min(job->group_size, job->last - first);
    if (first > ~__atomic_load_n(&job->team.run->control.stop, __ATOMIC_RELAXED))
        return 0;
    ofl_team_iterate(&job->team, worker, first, first + size,
                     job->partials + group * job->team.region->result_words);
    return size;
}

/* The driver starts far more slowly if it must share a core, so a quarter of the threads pause. */
static bool must_stop(const struct job *job, int worker)
{
    int threads = ofl_settings()->threads;
    return job->stopped ||
           (worker > 1 && worker >= threads - (threads + 3) / 4 && ofl_device_is_starting());
}

static void work(void *argument, int worker)
{
    struct job *job = argument;
    for (int k = 0; k < job->team.size; k++) {
        struct share *share = &job->shares[(worker + k) % job->team.size];
        for (uint64_t group; !must_stop(job, worker) && share->next < share->end &&
                             (group = share->next++) < share->end;)
            run_group(job, worker, group);
    }
}

/* Threads that took neighbouring groups in turn would take cache lines from each other, if a group
 * writes only a few.  So each takes batches, which grow while they are brief and shrink towards the
 * end.  They stay small, as the next groups may hold all the work. */
static uint64_t next_batch(const struct job *job, uint64_t batch, double seconds, uint64_t left)
{
    if (seconds < BATCH_SECONDS / 2)
        batch *= 2;
    else if (seconds > BATCH_SECONDS)
        batch /= 2;
    return ofl_max(1, ofl_min(batch, ofl_min(job->largest_batch, left / job->team.size / 4)));
}

static void work_watched(void *argument, int worker)
{
    struct job *job = argument;
    uint64_t batch = 1;
    double before = ofl_now();
    for (uint64_t group; !must_stop(job, worker) &&
                         (group = atomic_fetch_add(&job->shares->next, batch)) < job->groups;) {
        uint64_t end = ofl_min(group + batch, job->groups), done = 0;
        while (group < end)
            done += run_group(job, worker, group++);
        job->done += done;

        double now = ofl_now();
        uint64_t next = ofl_min(job->shares->next, job->groups);
        if (worker == 0 && next < job->groups &&
            job->on_progress->stops(job->on_progress, next * job->group_size, now - job->start))
            job->stopped = true;
        batch = next_batch(job, batch, now - before, job->groups - next);
        before = now;
    }
}

void ofl_bring_data_home(struct ofl_run *run, uint64_t first, uint64_t last, bool may_stop)
{
    if (!run->frame.space)
        return;
    ofl_footprints footprints = ofl_footprints_of(run, first, last);
    for (size_t k = 0; may_stop && k < footprints.count; k++)
        footprints.items[k].flags &= ~OFL_FOOTPRINT_EXACT;
    ofl_host_acquire(run->frame.space, &footprints);
    free(footprints.items);
}

/* A small run cannot afford a job. */
static void run_inline(struct ofl_run *run, uint64_t first, uint64_t last)
{
    uint64_t partial[run->region->result_words + 1];
    for (int k = 0; k < run->region->array_reduction_count; k++)
        run->kernel_args[run->region->array_reductions[k].kernel_arg] = 0;
    memcpy(partial, run->totals, run->region->result_words * sizeof *partial);
    ofl_iterate(run, run->kernel_args, first, last, partial);
    ofl_merge_results(run->region, run->totals, partial);
}

uint64_t ofl_run_on_cpu(struct ofl_run *run, uint64_t first, uint64_t last, int workers,
                        struct ofl_progress_callback *on_progress)
{
    const struct offload_region *region = run->region;
    uint64_t trips = last - first;
    double work_here = ofl_work(run) * ((double)trips / (double)run->trips);
    struct job job = {.first = first, .last = last, .on_progress = on_progress};
    job.group_size = ofl_divide_up(trips, count_groups(run, work_here, trips));
    if (job.group_size < trips && !is_shuffled(run))
        job.group_size = ofl_max(job.group_size, least_group(run));
    uint64_t groups = ofl_divide_up(trips, job.group_size);
    job.groups = groups;
    job.shuffle = is_shuffled(run) && !on_progress ? ofl_settings()->shuffle : 0;
    ofl_settle_future(run);
    if (groups == 1 || (region->scan_count && workers == 1 && !job.shuffle)) {
        run_inline(run, first, last);
        return last;
    }
    if (run->state->program.printing_callee && ofl_settings()->threads > 1)
        ofl_tell(run->state, "this region runs on one CPU thread: '%s' prints",
                 run->state->program.printing_callee);

    workers = (int)ofl_min(workers, groups);
    int share_count = on_progress ? 1 : workers;
    struct share shares[share_count];
    for (int k = 0; k < share_count; k++) {
        atomic_init(&shares[k].next, groups * k / share_count);
        shares[k].end = groups * (k + 1) / share_count;
    }
    job.shares = shares;
    job.partials = ofl_allocate(groups * region->result_words, sizeof *job.partials);
    job.start = on_progress ? ofl_now() : 0;
    if (on_progress && workers > 1)
        job.largest_batch = ofl_min(BATCH_GROUPS, BATCH_ITERATIONS / job.group_size);

    ofl_start_scans(run, (struct ofl_groups){first, last, job.group_size, groups}, workers,
                    job.partials);
    ofl_form_team(&job.team, run, workers, false);
    ofl_pool_run_with_stack(workers, on_progress ? work_watched : work, &job, ofl_stack_for(run));
    ofl_disband_team(&job.team);

    if (job.stopped)
        last = first + job.done;
    groups = region->result_words ? ofl_divide_up(last - first, job.group_size) : 0;
    for (uint64_t group = 0; group < groups; group++)
        ofl_merge_results(region, run->totals, job.partials + group * region->result_words);
    free(job.partials);
    return last;
}

void ofl_finish_on_cpu(struct ofl_run *run, uint64_t first, uint64_t last)
{
    if (first == last)
        return;
    ofl_bring_data_home(run, first, last, false);
    ofl_run_on_cpu(run, first, last, ofl_useful_workers(run), NULL);
}
