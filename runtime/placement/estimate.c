/* Estimates a run's costs.  The constants stand in only until there is a measurement. */
#include "placement/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "base/settings.h"
#include "coherence/rates.h"
#include "exec/cpu.h"
#include "exec/futures.h"
#include "exec/gpu.h"
#include "placement/place.h"
#include "plan/closure.h"

/* Operations or bytes a second. */
#define THREAD_RATE 5e9
#define SLOW_THREAD_RATE 2e9
#define ATOMIC_RATE 1e8 /* of a loop that does little but update atomically */
#define THREAD_BANDWIDTH 5e9
#define GPU_RATE 4e12
#define GPU_THREAD_RATE 4e8
#define GPU_BANDWIDTH 1.5e12

#define BYTES_PER_OPERATION 4 /* at most, though a column's range spans its whole matrix */

/* Seconds. */
#define ROUND_TRIP 8e-6    /* to wait for a result, or for a small copy */
#define INTERRUPTION 25e-6 /* the GPU stands idle from a wait until the next launches reach it */
#define WORTH_A_TEAM 6e-6
#define ALWAYS_A_TEAM 300e-6
#define WORTH_WATCHING 20e-3 /* on one thread; it may prove long enough for a GPU */
#define TELLING_KERNEL_TIME 3e-3

#define PART_FOR_FOLLOWING 0.03 /* of a run, for following pointers only to estimate it */

/* A launch that takes longer than this many times the usual has waited for other work. */
#define SLOWEST_LAUNCH 2.5

/* What the lesser of the two directions adds to the time of a run's copies. */
#define UNHIDDEN_PART 0.3

/* A team must beat one thread by this much: it also leaves the data in other cores' caches. */
#define TEAM_MARGIN 1.2

/* Threads share caches and memory, so one alone takes about this part of their times together. */
#define USUAL_SCALING 0.5

/* In every period the way that lost is tried again, often enough to warm the caches. */
enum { TRIAL_PERIOD = 128, TRIAL_RUNS = 3 };

struct ofl_history *ofl_history_of(const struct ofl_run *run)
{
    double work = ofl_work(run);
    int bits = work < 1 ? 0 : work < 0x1p63 ? 63 - __builtin_clzll((uint64_t)work) : 63;
    return &run->state->history[ofl_min(bits / 2, OFL_SIZE_CLASSES - 1)];
}

/* A run can be slow by accident, but not fast.  So a rate falls only gradually, and not while the
 * driver's start takes the cores. */
static void note_rate(_Atomic double *rate, double seen)
{
    double old = *rate;
    *rate = seen > old ? seen : ofl_device_is_starting() ? old : (3 * old + seen) / 4;
}

/* ---- The CPU ---- */

int ofl_choose_workers(const struct ofl_run *run)
{
    int useful = ofl_useful_workers(run);
    if (useful == 1)
        return 1;
    const struct ofl_history *history = ofl_history_of(run);
    double alone_rate = history->alone_rate, team_rate = history->team_rate;
    double alone = ofl_estimate_sequential(run);
    if (alone >= ALWAYS_A_TEAM)
        return useful;
    if (alone_rate == 0 || alone < WORTH_A_TEAM)
        return 1;
    bool team_wins = team_rate == 0 || team_rate > TEAM_MARGIN * alone_rate;
    bool is_trial = (history->cpu_runs + TRIAL_PERIOD - 2 * TRIAL_RUNS) % TRIAL_PERIOD < TRIAL_RUNS;
    return team_wins != is_trial ? useful : 1;
}

void ofl_note_cpu_time(const struct ofl_run *run, int workers, uint64_t iterations, double seconds)
{
    struct ofl_history *history = ofl_history_of(run);
    if (seconds <= 0 || !iterations)
        return;
    note_rate(workers > 1 ? &history->team_rate : &history->alone_rate,
              ofl_work(run) * ((double)iterations / (double)run->trips) / seconds);
    history->cpu_runs++;
}

/* A short first run is mostly page faults and threads that wake.  If it were believed, the region
 * might go to the GPU and never be timed here again. */
static double estimate_cpu(const struct ofl_run *run, double bytes)
{
    const struct ofl_history *history = ofl_history_of(run);
    double alone_rate = history->alone_rate, team_rate = history->team_rate, work = ofl_work(run);
    int workers = ofl_useful_workers(run);
    bytes = ofl_lesser(bytes, BYTES_PER_OPERATION * work);
    double guess = ofl_greater(work / THREAD_RATE, bytes / THREAD_BANDWIDTH) / workers;
    if (team_rate == 0 && alone_rate == 0)
        return guess;
    double measured = team_rate > 0
                          ? work / ofl_greater(team_rate, alone_rate)
                          : work / alone_rate / (work / alone_rate < WORTH_A_TEAM ? 1 : workers);
    return history->cpu_runs > 1 || measured >= WORTH_WATCHING ? measured
                                                               : ofl_lesser(measured, guess);
}

double ofl_estimate_sequential(const struct ofl_run *run)
{
    const struct ofl_history *history = ofl_history_of(run);
    double alone_rate = history->alone_rate, team_rate = history->team_rate;
    return ofl_work(run) / (alone_rate > 0  ? alone_rate
                            : team_rate > 0 ? team_rate / ofl_useful_workers(run)
                                            : THREAD_RATE);
}

/* Calls are most of what the estimate of work misses, and updates matter little beside them. */
struct ofl_prospects ofl_prospects_of(const struct ofl_run *run)
{
    const struct offload_region *region = run->region;
    double alone = ofl_estimate_sequential(run), work = ofl_work(run);
    if (region->has_team)
        return (struct ofl_prospects){.hope = estimate_cpu(run, 0),
                                      .fear = ofl_matches_team(region) ? 0 : INFINITY,
                                      .keeps_team = alone < WORTH_WATCHING};
    if ((region->versions->flags & OFFLOAD_CPU_ATOMICS) && !region->summary.call_count &&
        !(region->status & OFFLOAD_ERRNO))
        return (struct ofl_prospects){.hope = ofl_lesser(alone, work / SLOW_THREAD_RATE),
                                      .fear = work / ATOMIC_RATE / ofl_useful_workers(run)};
    double team_rate = ofl_history_of(run)->team_rate;
    double together = team_rate > 0 ? work / team_rate * ofl_useful_workers(run) : INFINITY;
    return (struct ofl_prospects){.hope = ofl_lesser(alone, USUAL_SCALING * together),
                                  .may_wait = !region->marked && alone < ALWAYS_A_TEAM};
}

double ofl_or_as_written(const struct ofl_run *run, double seconds)
{
    double written = ofl_written_seconds(&ofl_history_of(run)->contest, ofl_work(run));
    return written > 0 ? ofl_lesser(seconds, written) : seconds;
}

double ofl_estimate_host(const struct ofl_run *run)
{
    const struct ofl_history *history = ofl_history_of(run);
    double bytes = (history->read_density + history->written_density) * ofl_work(run);
    return ofl_or_as_written(run, estimate_cpu(run, bytes));
}

/* ---- The GPU ---- */

static double guess_kernel(const struct ofl_run *run)
{
    const struct ofl_history *history = ofl_history_of(run);
    int64_t width = ofl_value(&run->frame, run->version->width).hi;
    int64_t lanes = ofl_value(&run->frame, run->version->lane_trips).hi;
    double threads = (double)run->trips * (double)(width > 1 ? width : 1) *
                     (double)(lanes > 1 ? ofl_min(lanes, OFFLOAD_BLOCK_THREADS) : 1);
    return ofl_work(run) * (1 / GPU_RATE + 1 / (threads * GPU_THREAD_RATE) +
                            (history->read_density + history->written_density) / GPU_BANDWIDTH);
}

void ofl_note_launch_time(const struct ofl_run *run, double seconds)
{
    if (seconds > 0)
        note_rate(&ofl_history_of(run)->launch_rate, 1 / seconds);
}

/* The measured rate is the region's at all sizes, and that of a short kernel is mostly latency. */
double ofl_estimate_kernel(const struct ofl_run *run)
{
    const struct ofl_history *history = ofl_history_of(run);
    double measured = history->ran_on_gpu ? ofl_kernel_seconds(run) : 0;
    bool telling = (double)run->state->record->kernel_nanoseconds * 1e-9 >= TELLING_KERNEL_TIME;
    double on_device = measured > 0 && telling
                           ? measured
                           : guess_kernel(run) + OFL_LAUNCH_SECONDS * (double)ofl_count_waves(run);
    double usual = OFL_LAUNCH_SECONDS + (run->region->result_words && !run->cell ? ROUND_TRIP : 0);
    double launch_rate = history->launch_rate;
    if (launch_rate == 0)
        return on_device + usual;
    return ofl_lesser(ofl_greater(1 / launch_rate, on_device), on_device + SLOWEST_LAUNCH * usual);
}

/* ---- The data ---- */

/* Bytes, by what the device has of them. */
struct census {
    double all, resident, dirty;
};

static struct census take_census(const struct ofl_space *space, ofl_ranges *ranges)
{
    struct census census = {0};
    ofl_ranges_merge(ranges, 0);
    for (size_t k = 0; k < ranges->count; k++) {
        struct ofl_range rest = ranges->items[k];
        census.all += (double)ofl_size(rest);
        for (struct ofl_span part; space && ofl_map_take(&space->states, &rest, &part);) {
            census.resident += part.value ? (double)ofl_size(part.range) : 0;
            census.dirty += part.value & OFL_DIRTY ? (double)ofl_size(part.range) : 0;
        }
    }
    free(ranges->items);
    return census;
}

/* `read` is all that must be current before the run, on whichever side. */
static void locate_data(struct ofl_run *run, struct census *read, struct census *written)
{
    ofl_footprints footprints = ofl_footprints_of(run, 0, run->trips);
    ofl_ranges reads = {0}, writes = {0};
    for (const struct ofl_footprint *footprint = footprints.items;
         footprint < footprints.items + footprints.count; footprint++) {
        if ((footprint->flags & OFL_FOOTPRINT_READ) || !(footprint->flags & OFL_FOOTPRINT_EXACT) ||
            (footprint->period && footprint->run < OFL_KIB))
            OFL_PUSH(&reads, footprint->range);
        if (footprint->flags & OFL_FOOTPRINT_WRITE)
            OFL_PUSH(&writes, footprint->range);
    }
    free(footprints.items);
    *read = take_census(run->frame.space, &reads);
    *written = take_census(run->frame.space, &writes);
}

static double copy_seconds(enum ofl_direction direction, double bytes)
{
    return bytes > 0 ? ROUND_TRIP + ofl_bus_seconds(direction, bytes) : 0;
}

static double staging_seconds(double bytes)
{
    return bytes / ofl_staging_rate() / ofl_settings()->threads;
}

static double both_ways_seconds(double bytes_up, double bytes_down)
{
    double up = copy_seconds(OFL_TO_DEVICE, bytes_up), down = copy_seconds(OFL_TO_HOST, bytes_down);
    return ofl_greater(ofl_greater(up, down) + UNHIDDEN_PART * ofl_lesser(up, down),
                       staging_seconds(bytes_up + bytes_down));
}

/* With nothing on the device only the sizes matter.  Finding them can cost more than a short run,
 * so they are found once. */
static void recall_sizes(struct ofl_run *run, struct census *read, struct census *written)
{
    const struct ofl_history *history = ofl_history_of(run);
    double work = ofl_work(run), cpu = estimate_cpu(run, 0);
    *read = (struct census){.all = history->read_density * work};
    *written = (struct census){.all = history->written_density * work};
    if (read->all + written->all > 0)
        return;
    size_t steps = (size_t)(PART_FOR_FOLLOWING * ofl_lesser(cpu, 1e6) / OFL_POINTER_SECONDS);
    if (!run->region->summary.node_count || run->frame.closure ||
        (steps && ofl_try_closure(&run->frame, &run->state->program, steps) <= steps))
        locate_data(run, read, written);
    else
        read->all = written->all = work;
}

struct ofl_costs ofl_estimate(struct ofl_run *run)
{
    struct ofl_history *history = ofl_history_of(run);
    struct census read, written;
    if (run->frame.space)
        locate_data(run, &read, &written);
    else
        recall_sizes(run, &read, &written);
    history->read_density = read.all / ofl_work(run);
    history->written_density = written.all / ofl_work(run);
    double up = read.all - read.resident, down = written.all - written.dirty;
    return (struct ofl_costs){
        .cpu = ofl_estimate_host(run) +
               (read.dirty + written.resident > 0 || ofl_awaited_by(run) ? INTERRUPTION : 0),
        .kernel = ofl_estimate_kernel(run),
        .to_cpu =
            copy_seconds(OFL_TO_HOST, read.dirty) + copy_seconds(OFL_TO_DEVICE, written.resident),
        .to_gpu = both_ways_seconds(up, down),
        .crossing = both_ways_seconds(read.all, written.all),
        .staging = staging_seconds(up + down),
    };
}
