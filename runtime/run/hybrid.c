/* The iterations form one queue.  The calling thread feeds the GPU from its front, and the pool's
 * threads take from its back whenever they are not staging the GPU's copies.
 *
 * If the data is on the host, the sides meet wherever their speeds bring them.  If some is on the
 * device, this is a time loop: they meet at this thread's split, which all its regions share and
 * which seldom moves, so that only halos cross.
 *
 * The device takes all of a write's range for its own, written or not.  So the GPU takes a piece
 * only if the ranges written before and after its end lie apart.  Arrays of which the CPU's threads
 * update copies do not count: those are combined when both sides are done.
 */
#include "run/hybrid.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/conveyor.h"
#include "run/combine.h"
#include "run/cpu.h"
#include "run/crew.h"
#include "run/estimate.h"
#include "run/gpu.h"

/* A CPU thread's piece: long enough to stream, and short enough to keep staging waiting little. */
#define STEP_SECONDS 150e-6
#define FIRST_PIECE 0.3 /* of what estimates alone would give the GPU */

struct member {
    _Alignas(64) uint64_t piece; /* iterations to take next */
    uint64_t done;
    double seconds;
    uint64_t *results; /* of all its pieces, and then room for those of one */
};

struct hybrid {
    struct ofl_run *run;
    struct ofl_costs costs;
    struct ofl_gpu_share gpu;
    struct ofl_crew crew;
    struct member *members;
    bool settled;         /* the sides meet at the split */
    _Atomic bool feeding; /* the GPU may still want copies */
    pthread_mutex_t lock; /* guards the next two */
    uint64_t front, back; /* [front, back) is untaken */
    uint64_t started;     /* on the GPU; less than `front` only if its memory ran out */
};

static _Thread_local struct ofl_split split;

/* ---- What may be divided ---- */

static bool is_copied(const struct ofl_crew *crew, struct ofl_range range)
{
    for (int k = 0; k < crew->region->tally_count; k++)
        if (!ofl_is_empty(ofl_intersect(crew->copied[k], range)))
            return true;
    return false;
}

static ofl_uses writes_of(struct hybrid *hybrid, uint64_t first, uint64_t last)
{
    ofl_uses uses = ofl_uses_of(hybrid->run, first, last);
    size_t kept = 0;
    for (size_t k = 0; k < uses.count; k++)
        if ((uses.items[k].flags & OFL_USE_WRITE) && !is_copied(&hybrid->crew, uses.items[k].range))
            uses.items[kept++] = uses.items[k];
    uses.count = kept;
    return uses;
}

static ofl_ranges ranges_of(ofl_uses uses)
{
    ofl_ranges ranges = {0};
    for (size_t k = 0; k < uses.count; k++)
        OFL_PUSH(&ranges, uses.items[k].range);
    ofl_ranges_merge(&ranges, 0);
    free(uses.items);
    return ranges;
}

static bool writes_lie_apart(struct hybrid *hybrid, uint64_t cut)
{
    ofl_ranges before = ranges_of(writes_of(hybrid, 0, cut));
    ofl_ranges after = ranges_of(writes_of(hybrid, cut, hybrid->run->trips));
    bool apart = true;
    for (size_t k = 0; apart && k < before.count; k++)
        apart = !ofl_ranges_meet(&after, before.items[k]);
    free(before.items);
    free(after.items);
    return apart;
}

static size_t bytes_touched(struct ofl_run *run, uint64_t last)
{
    ofl_ranges ranges = ranges_of(ofl_uses_of(run, 0, last));
    size_t bytes = 0;
    for (size_t k = 0; k < ranges.count; k++)
        bytes += ofl_size(ranges.items[k]);
    free(ranges.items);
    return bytes;
}

bool ofl_data_divides(struct ofl_run *run)
{
    return run->trips > 1 &&
           3 * bytes_touched(run, run->trips / 2) < 2 * bytes_touched(run, run->trips);
}

/* ---- The CPU's end ---- */

static void add_results(const struct offload_region *region, struct member *member)
{
    const uint64_t *partial = member->results + region->result_words;
    if (member->done)
        ofl_merge_results(region, member->results, partial);
    else
        memcpy(member->results, partial, region->result_words * sizeof *partial);
}

static bool take_cpu_piece(struct hybrid *hybrid, int worker)
{
    const struct offload_region *region = hybrid->crew.region;
    struct member *member = &hybrid->members[worker];
    pthread_mutex_lock(&hybrid->lock);
    uint64_t last = hybrid->back;
    uint64_t size = ofl_min(member->piece, ofl_divide_up(last - hybrid->front, hybrid->crew.size));
    hybrid->back -= size;
    pthread_mutex_unlock(&hybrid->lock);
    if (!size)
        return false;

    double start = ofl_now();
    ofl_crew_iterate(&hybrid->crew, worker, last - size, last,
                     member->results + region->result_words);
    double seconds = ofl_now() - start;
    add_results(region, member);
    member->done += size;
    member->seconds += seconds;
    if (size == member->piece && seconds < STEP_SECONDS / 2)
        member->piece *= 2;
    else if (seconds > 2 * STEP_SECONDS)
        member->piece = ofl_divide_up(size, 2);
    return true;
}

/* Unless the split is settled, the CPU may not come to write all that is behind the front. */
static void bring_data_home(struct hybrid *hybrid)
{
    ofl_uses uses = ofl_uses_of(hybrid->run, hybrid->front, hybrid->run->trips);
    for (size_t k = 0; !hybrid->settled && k < uses.count; k++)
        uses.items[k].flags = OFL_USE_READ;
    ofl_host_acquire(hybrid->run->frame.space, &uses);
    free(uses.items);
}

/* The GPU may have uploaded, with what it needed, bytes that the CPU was writing. */
static void claim_cpu_writes(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    ofl_uses uses = writes_of(hybrid, hybrid->back, run->trips);
    for (int k = 0; k < run->region->tally_count; k++)
        if (!ofl_is_empty(hybrid->crew.copied[k]))
            OFL_PUSH(&uses, (struct ofl_use){.range = hybrid->crew.copied[k],
                                             .flags = OFL_USE_READ | OFL_USE_WRITE});
    ofl_host_acquire(run->frame.space, &uses);
    free(uses.items);
}

/* ---- The GPU's end ---- */

/* The nearest place to cut that leaves iterations on both sides. */
static uint64_t cut_near(const struct hybrid *hybrid, uint64_t wanted)
{
    uint64_t unit = hybrid->gpu.alignment;
    return unit * ofl_max(1, ofl_min((wanted + unit / 2) / unit, (hybrid->run->trips - 1) / unit));
}

static bool run_gpu_piece(struct hybrid *hybrid)
{
    hybrid->started = ofl_gpu_iterate(&hybrid->gpu, hybrid->started, hybrid->front);
    return hybrid->started == hybrid->front;
}

/* A piece is not done until its results are home, or the GPU would seem faster than it is. */
static void await_gpu_piece(struct hybrid *hybrid, uint64_t first)
{
    ofl_uses uses = writes_of(hybrid, first, hybrid->front);
    for (size_t k = 0; k < uses.count; k++)
        uses.items[k].flags = OFL_USE_READ;
    ofl_host_acquire(hybrid->run->frame.space, &uses);
    ofl_await_kernels(hybrid->run->frame.space);
    free(uses.items);
}

static uint64_t current_back(struct hybrid *hybrid)
{
    pthread_mutex_lock(&hybrid->lock);
    uint64_t back = hybrid->back;
    pthread_mutex_unlock(&hybrid->lock);
    return back;
}

static bool take_gpu_piece(struct hybrid *hybrid, double gpu_rate, double cpu_rate)
{
    uint64_t size = ofl_gpu_piece(current_back(hybrid) - hybrid->front, gpu_rate, cpu_rate);
    uint64_t cut = cut_near(hybrid, hybrid->front + size);
    if (cut <= hybrid->front || !writes_lie_apart(hybrid, cut))
        return false;
    pthread_mutex_lock(&hybrid->lock);
    bool untaken = cut <= hybrid->back;
    if (untaken)
        hybrid->front = cut;
    pthread_mutex_unlock(&hybrid->lock);
    return untaken;
}

static void race_to_meet(struct hybrid *hybrid)
{
    double start = ofl_now(), gpu_rate, cpu_rate;
    do {
        uint64_t first = hybrid->started;
        double piece_start = ofl_now();
        if (!run_gpu_piece(hybrid))
            return;
        await_gpu_piece(hybrid, first);
        double now = ofl_now();
        gpu_rate = (double)(hybrid->front - first) / (now - piece_start);
        cpu_rate = (double)(hybrid->run->trips - current_back(hybrid)) / (now - start);
    } while (take_gpu_piece(hybrid, gpu_rate, cpu_rate));
}

/* ---- The whole ---- */

static void enlist(struct hybrid *hybrid, struct member *members)
{
    const struct ofl_run *run = hybrid->run;
    double first_piece = OFL_GROUP_WORK * (double)run->trips / ofl_work(run);
    for (int k = 0; k < hybrid->crew.size; k++)
        members[k] = (struct member){
            .piece = 1 + (uint64_t)first_piece,
            .results = ofl_allocate(2 * (size_t)run->region->result_words, sizeof(uint64_t))};
    hybrid->members = members;
}

/* Returns what the whole run would have taken on the CPU. */
static double collect(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    double seconds = 0;
    ofl_gpu_finish(&hybrid->gpu);
    for (int k = hybrid->crew.size - 1; k >= 0; k--) {
        if (hybrid->members[k].done)
            ofl_merge_results(run->region, run->totals, hybrid->members[k].results);
        seconds += hybrid->members[k].seconds / hybrid->crew.size;
        free(hybrid->members[k].results);
    }
    uint64_t on_cpu = run->trips - hybrid->back;
    run->state->record->gpu_iterations += hybrid->started;
    run->state->record->cpu_iterations += on_cpu;
    ofl_note_cpu_time(run, hybrid->crew.size, on_cpu, seconds);
    return seconds * (double)run->trips / (double)on_cpu;
}

static void take_part(void *argument, int worker)
{
    struct hybrid *hybrid = argument;
    if (worker == 0) {
        if (hybrid->settled)
            run_gpu_piece(hybrid);
        else
            race_to_meet(hybrid);
        hybrid->feeding = false;
    }
    bool stages = ofl_staging_comes_first(hybrid->costs);
    while ((stages && ofl_help_staging()) || take_cpu_piece(hybrid, worker)) {
    }
    while (hybrid->feeding)
        if (!ofl_help_staging())
            sched_yield();
}

static void run_both_ends(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    struct member members[hybrid->crew.size];
    enlist(hybrid, members);
    bring_data_home(hybrid);
    hybrid->feeding = true;
    ofl_pool_run(hybrid->crew.size, take_part, hybrid);
    claim_cpu_writes(hybrid);
    double cpu = collect(hybrid);

    ofl_history_of(run)->ran_on_gpu = true;
    if (hybrid->settled)
        split = ofl_rebalance(split, ofl_estimate_kernel(run), cpu, hybrid->costs.crossing);
    else
        split = (struct ofl_split){.gpu_part = (double)hybrid->front / (double)run->trips};
}

const char *ofl_run_on_both(struct ofl_run *run, struct ofl_costs costs)
{
    struct hybrid hybrid = {
        .run = run, .costs = costs, .lock = PTHREAD_MUTEX_INITIALIZER, .back = run->trips};
    int workers = ofl_useful_workers(run);
    double gpu = costs.kernel + costs.to_gpu;
    if (!ofl_gpu_begin(&hybrid.gpu, run))
        return "its device code cannot be loaded";
    if (run->trips <= hybrid.gpu.alignment)
        return "it has too few iterations to divide";
    if (run->state->program.prints)
        return "it prints";
    if (costs.cpu * workers / (double)run->trips > gpu + STEP_SECONDS)
        return "one iteration takes a CPU thread longer than all take the GPU";

    hybrid.settled = split.gpu_part > 0 && (costs.to_cpu > 0 || costs.to_gpu < costs.crossing / 2);
    double part = hybrid.settled ? split.gpu_part : FIRST_PIECE * costs.cpu / (costs.cpu + gpu);
    hybrid.front = cut_near(&hybrid, (uint64_t)(part * (double)run->trips));
    ofl_form_crew(&hybrid.crew, run, workers, true);
    bool divisible = writes_lie_apart(&hybrid, hybrid.front);
    if (divisible)
        run_both_ends(&hybrid);
    ofl_disband_crew(&hybrid.crew);
    if (!divisible)
        return "its writes cannot be divided between the CPU and the GPU";
    ofl_finish_on_cpu(run, hybrid.started, hybrid.front);
    return NULL;
}
