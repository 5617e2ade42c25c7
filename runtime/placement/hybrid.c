/* The iterations form one queue.  The calling thread feeds the GPU from its front, and the pool's
 * threads take from its back whenever they are not staging the GPU's copies.
 *
 * If the data is on the host, the sides race, and meet wherever their speeds bring them.  If some
 * is on the device, this is a time loop: they meet at this thread's split, which all its regions
 * share and which seldom moves, so that only halos cross.
 */
#include "placement/hybrid.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/local.h"
#include "base/pool.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/eviction.h"
#include "coherence/staging_ring.h"
#include "exec/combine.h"
#include "exec/cpu.h"
#include "exec/futures.h"
#include "exec/gpu.h"
#include "placement/decide.h"
#include "placement/division.h"
#include "placement/estimate.h"

/* A CPU thread's piece is long enough to stream.  Between its slices the thread stages copies,
 * which the bus should not have to wait for. */
#define STEP_SECONDS 150e-6
enum { SLICES = 8 };

/* Until a thread has computed for this long, an earlier run tells its rate better than this one. */
#define WARM_UP_SECONDS 1e-3

/* With more than this part of its data on the device, a run is taken for a step of a loop. */
#define TELLING_PART 0.125

/* With less staging than this, the GPU's pieces need not overlap. */
#define WORTH_STAGING_RINGS 50e-6

enum { UNDER_WAY = 3 }; /* pieces on the GPU: one for each stage */

struct member {
    _Alignas(64) uint64_t piece; /* iterations to take next */
    bool has_results;
    uint64_t *results; /* of all its pieces, and then room for those of one */
};

struct gpu_piece {
    uint64_t first, last;
    uint64_t position; /* of its kernel on the compute stream */
};

struct hybrid {
    struct ofl_run *run;
    struct ofl_costs costs;
    struct ofl_team team;
    struct member *members;
    uint64_t least_slice;
    bool settled;         /* the sides meet at the split */
    _Atomic bool feeding; /* the GPU may still want copies */

    /* The calling thread's.  `started` is less than `front` only if device memory ran out. */
    struct ofl_gpu_share gpu;
    uint64_t started, finished;
    double gpu_seconds; /* that it took to finish those */
    double grain;
    bool has_mapped, gpu_is_out;

    _Alignas(64)
        pthread_mutex_t lock; /* guards the rest; it spins first, as a sleep outlasts a slice */
    uint64_t front, back;     /* [front, back) is untaken */
    uint64_t cpu_done;
    double cpu_seconds; /* of all threads together */
};

static struct ofl_split *own_split(void)
{
    static struct ofl_local split = {.size = sizeof(struct ofl_split)};
    return ofl_local(&split);
}

/* ---- The CPU's end ---- */

static void add_results(const struct offload_region *region, struct member *member)
{
    const uint64_t *partial = member->results + region->result_words;
    if (member->has_results)
        ofl_merge_results(region, member->results, partial);
    else
        memcpy(member->results, partial, region->result_words * sizeof *partial);
    member->has_results = true;
}

/* Returns the seconds spent on the iterations themselves. */
static double run_cpu_piece(struct hybrid *hybrid, int worker, uint64_t first, uint64_t last)
{
    const struct offload_region *region = hybrid->team.region;
    struct member *member = &hybrid->members[worker];
    double seconds = 0;
    uint64_t slice = ofl_max(hybrid->least_slice, member->piece / SLICES);
    for (; first < last; first += slice) {
        while (ofl_help_staging()) {
        }
        double start = ofl_now();
        ofl_team_iterate(&hybrid->team, worker, first, ofl_min(first + slice, last),
                         member->results + region->result_words);
        seconds += ofl_now() - start;
        add_results(region, member);
    }
    return seconds;
}

static bool take_cpu_piece(struct hybrid *hybrid, int worker)
{
    struct member *member = &hybrid->members[worker];
    pthread_mutex_lock(&hybrid->lock);
    uint64_t last = hybrid->back;
    uint64_t size = ofl_min(member->piece, ofl_divide_up(last - hybrid->front, hybrid->team.size));
    hybrid->back -= size;
    pthread_mutex_unlock(&hybrid->lock);
    if (!size)
        return false;

    double seconds = run_cpu_piece(hybrid, worker, last - size, last);
    pthread_mutex_lock(&hybrid->lock);
    hybrid->cpu_done += size;
    hybrid->cpu_seconds += seconds;
    pthread_mutex_unlock(&hybrid->lock);
    if (size == member->piece && seconds < STEP_SECONDS / 2)
        member->piece *= 2;
    else if (seconds > 2 * STEP_SECONDS)
        member->piece = ofl_divide_up(size, 2);
    return true;
}

/* Unless the split is settled, the CPU may not come to write all that is behind the front. */
static void bring_data_home(struct hybrid *hybrid)
{
    ofl_footprints footprints = ofl_footprints_of(hybrid->run, hybrid->front, hybrid->run->trips);
    for (size_t k = 0; !hybrid->settled && k < footprints.count; k++)
        footprints.items[k].flags = OFL_FOOTPRINT_READ;
    ofl_host_acquire(hybrid->run->frame.space, &footprints);
    free(footprints.items);
}

/* The GPU may have uploaded, with what it needed, bytes that the CPU was writing. */
static void claim_cpu_writes(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    ofl_footprints footprints = ofl_direct_writes(run, &hybrid->team, hybrid->back, run->trips);
    for (int k = 0; k < run->region->array_reduction_count; k++)
        if (!ofl_is_empty(hybrid->team.copied[k]))
            OFL_PUSH(&footprints,
                     (struct ofl_footprint){.range = hybrid->team.copied[k],
                                            .flags = OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE});
    ofl_host_acquire(run->frame.space, &footprints);
    free(footprints.items);
}

/* ---- The GPU's end ---- */

/* The nearest place to cut that leaves iterations on both sides. */
static uint64_t cut_near(const struct hybrid *hybrid, uint64_t wanted)
{
    uint64_t unit = hybrid->gpu.alignment;
    return unit * ofl_max(1, ofl_min((wanted + unit / 2) / unit, (hybrid->run->trips - 1) / unit));
}

/* Estimates stand in for what has not been measured yet. */
static struct ofl_race state_of_race(struct hybrid *hybrid)
{
    struct ofl_costs costs = hybrid->costs;
    double trips = (double)hybrid->run->trips;
    double telling =
        ofl_history_of(hybrid->run)->cpu_runs ? WARM_UP_SECONDS * hybrid->team.size : STEP_SECONDS;
    pthread_mutex_lock(&hybrid->lock);
    struct ofl_race race = {
        .left = (double)(hybrid->back - hybrid->front),
        .finished = (double)hybrid->finished,
        .backlog = (double)(hybrid->front - hybrid->finished),
        .gpu_rate = hybrid->gpu_seconds > 0 ? (double)hybrid->finished / hybrid->gpu_seconds
                                            : trips / (costs.kernel + costs.to_gpu),
        .cpu_rate = hybrid->cpu_seconds > telling
                        ? hybrid->team.size * (double)hybrid->cpu_done / hybrid->cpu_seconds
                        : trips / costs.cpu,
        .grain = hybrid->grain,
    };
    pthread_mutex_unlock(&hybrid->lock);
    return race;
}

static bool staging_pays(const struct hybrid *hybrid, struct ofl_race race)
{
    struct ofl_costs costs = hybrid->costs;
    costs.cpu = (double)hybrid->run->trips / race.cpu_rate;
    return ofl_staging_pays(costs);
}

static bool take_gpu_piece(struct hybrid *hybrid)
{
    struct ofl_race race = state_of_race(hybrid);
    uint64_t size = !hybrid->gpu_is_out && staging_pays(hybrid, race) ? ofl_gpu_piece(race) : 0;
    uint64_t cut = cut_near(hybrid, hybrid->front + size);
    if (cut <= hybrid->front)
        return false;
    hybrid->gpu_is_out = !ofl_writes_lie_apart(hybrid->run, &hybrid->team, cut);
    pthread_mutex_lock(&hybrid->lock);
    bool taken = !hybrid->gpu_is_out && cut <= hybrid->back;
    if (taken)
        hybrid->front = cut;
    pthread_mutex_unlock(&hybrid->lock);
    return taken;
}

static void start_taken(struct hybrid *hybrid)
{
    hybrid->started = ofl_gpu_iterate(&hybrid->gpu, hybrid->started, hybrid->front);
    hybrid->gpu_is_out |= hybrid->started < hybrid->front;
}

/* The piece gets a position of its own even if it touches no memory. */
static struct gpu_piece start_gpu_piece(struct hybrid *hybrid)
{
    struct ofl_space *space = hybrid->run->frame.space;
    uint64_t first = hybrid->started;
    start_taken(hybrid);
    ofl_log_work(&space->order, (struct ofl_range){0, 0}, false);
    ofl_set_fence(space);
    return (struct gpu_piece){first, hybrid->started, space->order.logged};
}

/* A piece is not done until what the host wants of it is home. */
static void await_gpu_piece(struct hybrid *hybrid, struct gpu_piece piece)
{
    struct ofl_space *space = hybrid->run->frame.space;
    ofl_footprints writes = ofl_direct_writes(hybrid->run, &hybrid->team, piece.first, piece.last);
    for (size_t k = 0; k < writes.count; k++)
        ofl_await_arrival(space, writes.items[k].range);
    ofl_await_position(space, piece.position);
    free(writes.items);
}

/* A mapping costs the same at any size, so one for all that is left beats one for each piece. */
static void map_ahead(struct hybrid *hybrid)
{
    if (hybrid->has_mapped || !staging_pays(hybrid, state_of_race(hybrid)))
        return;
    ofl_footprints footprints = ofl_footprints_of(hybrid->run, hybrid->started, hybrid->run->trips);
    ofl_make_room(hybrid->run->frame.space, &footprints);
    hybrid->has_mapped = true;
    free(footprints.items);
}

/* Starts the piece that has been taken, and more as long as the GPU should take them. */
static void feed_gpu(void *argument)
{
    struct hybrid *hybrid = argument;
    struct ofl_space *space = hybrid->run->frame.space;
    struct gpu_piece pieces[UNDER_WAY];
    unsigned started = 0, finished = 0;
    map_ahead(hybrid); /* before the clock starts, if it can be */
    double start = ofl_now() - hybrid->gpu_seconds;
    do {
        map_ahead(hybrid);
        pieces[started++ % UNDER_WAY] = start_gpu_piece(hybrid);
        for (; finished + 1 < started && !hybrid->gpu_is_out; finished++) {
            struct gpu_piece oldest = pieces[finished % UNDER_WAY];
            if (started - finished == UNDER_WAY)
                await_gpu_piece(hybrid, oldest);
            else if (!hybrid->finished) /* a third piece must not rest on a guess */
                ofl_await_position(space, oldest.position);
            else if (!space->device->has_passed(ofl_fence_at(space, oldest.position)))
                break;
            hybrid->finished = oldest.last;
            hybrid->gpu_seconds = ofl_now() - start;
        }
    } while (take_gpu_piece(hybrid));
    ofl_await_arrival(space, OFL_EVERYWHERE);
    ofl_await_kernels(space);
    hybrid->finished = hybrid->started;
    hybrid->gpu_seconds = ofl_now() - start;
}

/* While the GPU should take nothing, this thread computes like the others. */
static void race_to_meet(struct hybrid *hybrid)
{
    do {
        bool has_piece = !hybrid->gpu_is_out && hybrid->started < hybrid->front;
        if (!has_piece && !take_gpu_piece(hybrid))
            continue;
        if (hybrid->costs.staging >= WORTH_STAGING_RINGS && !ofl_follows_pointers(hybrid->run))
            ofl_with_staging_ring(hybrid->run->frame.space, 0, feed_gpu, hybrid);
        else
            feed_gpu(hybrid);
    } while (take_cpu_piece(hybrid, 0));
}

/* ---- The whole ---- */

static void enlist(struct hybrid *hybrid, struct member *members)
{
    const struct ofl_run *run = hybrid->run;
    hybrid->least_slice = 1 + (uint64_t)(OFL_GROUP_WORK * (double)run->trips / ofl_work(run));
    for (int k = 0; k < hybrid->team.size; k++)
        members[k] = (struct member){
            .piece = hybrid->least_slice,
            .results = ofl_allocate(2 * (size_t)run->region->result_words, sizeof(uint64_t))};
    hybrid->members = members;
}

static void collect(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    ofl_gpu_finish(&hybrid->gpu);
    for (int k = hybrid->team.size - 1; k >= 0; k--) {
        if (hybrid->members[k].has_results)
            ofl_merge_results(run->region, run->totals, hybrid->members[k].results);
        free(hybrid->members[k].results);
    }
    run->gpu_iterations += hybrid->started;
    ofl_note_cpu_time(run, hybrid->team.size, hybrid->cpu_done,
                      hybrid->cpu_seconds / hybrid->team.size);
    ofl_history_of(run)->ran_on_gpu = true;
}

static void take_part(void *argument, int worker)
{
    struct hybrid *hybrid = argument;
    if (worker == 0) {
        if (hybrid->settled)
            start_taken(hybrid);
        else
            race_to_meet(hybrid);
        hybrid->feeding = false;
    }
    while (take_cpu_piece(hybrid, worker)) {
    }
    while (hybrid->feeding)
        if (!ofl_help_staging())
            sched_yield();
}

static void run_both_ends(struct hybrid *hybrid)
{
    struct ofl_run *run = hybrid->run;
    struct member members[hybrid->team.size];
    enlist(hybrid, members);
    bring_data_home(hybrid);
    hybrid->feeding = true;
    ofl_pool_run_with_stack(hybrid->team.size, take_part, hybrid, ofl_stack_for(run));
    claim_cpu_writes(hybrid);
    collect(hybrid);
    if (!hybrid->settled)
        *own_split() = (struct ofl_split){.shared = true,
                                          .gpu_part = (double)hybrid->front / (double)run->trips};
}

static bool is_settled(struct ofl_costs costs)
{
    double held = ofl_greater(costs.to_cpu, costs.crossing - costs.to_gpu);
    return own_split()->gpu_part > 0 &&
           (held > TELLING_PART * costs.crossing ||
            (ofl_is_in_loop(costs) && (held > 0 || !own_split()->shared)));
}

/* What the threads take for the fewest iterations that can be left to them. */
static double least_cpu_seconds(const struct hybrid *hybrid, int workers)
{
    double iteration = hybrid->costs.cpu * workers / (double)hybrid->run->trips;
    return iteration * (double)ofl_divide_up(hybrid->gpu.alignment, workers);
}

/* A kernel takes as long for less than a wave, but that matters only as far as it sets the pace. */
static uint64_t first_gpu_piece(struct hybrid *hybrid)
{
    struct ofl_costs costs = hybrid->costs;
    double wave = (double)ofl_min(ofl_full_wave(&hybrid->gpu), hybrid->run->trips);
    hybrid->grain = ofl_greater(1, wave * costs.kernel / ofl_greater(costs.kernel, costs.to_gpu));
    return ofl_first_gpu_piece(state_of_race(hybrid), ofl_staging_pays(costs));
}

const char *ofl_run_on_both(struct ofl_run *run, struct ofl_costs costs)
{
    struct hybrid hybrid = {.run = run,
                            .costs = costs,
                            .settled = is_settled(costs),
                            .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                            .back = run->trips};
    const struct ofl_history *history = ofl_history_of(run);
    if (hybrid.settled)
        *own_split() = ofl_rebalance(*own_split(), costs);
    if (hybrid.settled && !own_split()->shared && history->ran_on_gpu && history->cpu_runs)
        return "sharing each step would cost more than it saves";

    int workers = ofl_useful_workers(run);
    ofl_settle_future(run);
    const char *problem = ofl_gpu_begin(&hybrid.gpu, run);
    if (problem)
        return problem;
    if (run->trips <= hybrid.gpu.alignment)
        return "it has too few iterations to divide";
    if (run->state->program.prints)
        return "it prints";
    if (least_cpu_seconds(&hybrid, workers) > costs.kernel + costs.to_gpu + STEP_SECONDS)
        return "the CPU's least share would take longer than all takes the GPU";

    ofl_form_team(&hybrid.team, run, workers, true);
    hybrid.front =
        cut_near(&hybrid, hybrid.settled ? (uint64_t)(own_split()->gpu_part * (double)run->trips)
                                         : first_gpu_piece(&hybrid));
    bool divisible = ofl_writes_lie_apart(run, &hybrid.team, hybrid.front);
    if (divisible)
        run_both_ends(&hybrid);
    ofl_disband_team(&hybrid.team);
    if (!divisible)
        return "its writes cannot be divided between the CPU and the GPU";
    ofl_finish_on_cpu(run, hybrid.started, hybrid.front);
    return NULL;
}
