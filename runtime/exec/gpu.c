/* Launches a region's kernel, and collects its results.  pipeline.c brings the data. */
#include "exec/gpu.h"

#include <string.h>

#include "base/settings.h"
#include "base/threads.h"
#include "base/trace.h"
#include "device/suspects.h"
#include "exec/absence.h"
#include "exec/arena.h"
#include "exec/combine.h"
#include "exec/futures.h"
#include "exec/kernels.h"
#include "exec/math_errors.h"
#include "exec/output.h"
#include "exec/tags.h"
#include "plan/chunks.h"
#include "plan/closure.h"

/* A launch with less work takes the GPU a few microseconds, and can wait for others to join it. */
#define QUEUED_WORK 2e7

/* Timing a launch costs a few microseconds, so of the small ones only a sample is timed.  It also
 * ends a batch, so those that could be queued are timed ever more seldom. */
#define ALWAYS_TIMED_WORK 1e9
enum { FIRST_RUNS_TIMED = 4, RUNS_PER_SAMPLE = 64 };

/* After a launch with less work, a fence would cost more than transfers beside later work gain. */
#define FENCED_WORK 1e8

/* One GPU thread runs a group, at about a microsecond for each iteration. */
enum { FEWEST_GROUPS = 256, SHORT_GROUP = 1 << 10, LONG_GROUP = 1 << 15 };

struct arguments {
    struct offload_launch launch;
    uint64_t kernel_args[OFFLOAD_MAX_KERNEL_ARGS];
};

static const struct ofl_loaded *load_kernel(struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    int version = (int)(run->version - run->region->versions);
    const struct ofl_loaded *loaded = &run->state->kernels[version];
    if (loaded->kernel && space->mover)
        return loaded;
    double start = ofl_now();
    loaded = ofl_load_kernel(space->device, run->region, version);
    space->mover = loaded ? ofl_load_mover(space->device, run->region) : space->mover;
    ofl_write_off(&space->ledger, ofl_now() - start);
    return space->mover ? loaded : NULL;
}

static struct ofl_extent_of_run extent_of(const struct ofl_run *run)
{
    struct ofl_interval lane_trips = ofl_value(&run->frame, run->version->lane_trips);
    struct ofl_extent_of_run extent = {
        .trips = run->trips,
        .width = ofl_value(&run->frame, run->version->width).lo,
        .lane_trips = lane_trips.hi < 0 ? 0 : lane_trips.hi,
        .call_lanes = run->calls_write_slices && (run->version->flags & OFFLOAD_ONLY_CALLS)
                          ? run->state->program.parts.items[1].function->lanes
                          : 0,
        .flags = run->version->flags,
        .result_words = run->region->result_words,
        .tile = run->version->tile,
        .shared_scratch = ofl_arena_bytes(run) ? 0 : ofl_scratch_bytes(run),
    };
    return extent;
}

static bool is_worth_timing(const struct ofl_region_record *record, double work, bool is_queued)
{
    uint64_t launches = record->launches;
    if (launches <= FIRST_RUNS_TIMED || ofl_is_tracing())
        return true;
    if (is_queued)
        return (launches & (launches - 1)) == 0 && __builtin_ctzll(launches) % 2 == 0;
    return ofl_settings()->measures || work >= ALWAYS_TIMED_WORK || record->kernel_rate == 0 ||
           launches % RUNS_PER_SAMPLE == 0;
}

static struct ofl_grid grid_for(const struct ofl_gpu_share *share, uint64_t iterations)
{
    uint64_t rows = ofl_min(share->geometry.group_rows, iterations);
    return (struct ofl_grid){
        ofl_divide_up(rows * share->extent.width, share->geometry.block_points) *
            share->geometry.slices,
        ofl_divide_up(iterations, rows)};
}

/* Keys that differ only in higher digits share a group, which costs parallelism and nothing else.
 */
static unsigned key_digits(const struct ofl_run *run)
{
    return run->trips >> (2 * OFFLOAD_DIGIT_BITS + 4) ? 3 : 2;
}

static void fill_arguments(struct arguments *arguments, const struct ofl_gpu_share *share,
                           struct ofl_iterations iterations)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    struct ofl_geometry geometry = share->geometry;
    arguments->launch = (struct offload_launch){
        .shift = space->shift,
        .mailbox = space->mailbox_on_device,
        .scratch = space->scratch,
        .region = (uintptr_t)run->region,
        .stack_bytes = run->state->program.recursive ? space->device->deepen_stack() : 0,
        .tags = run->tags ? ofl_mirror(space, run->tags->workspace.lo) : 0,
        .is_speculative = run->is_speculative,
        .errors = run->errors,
        .arena = share->arena_bytes ? share->arenas : 0,
        .arena_bytes = share->arena_bytes + share->extent.shared_scratch,
        .workspace = share->workspace,
        .first = iterations.first,
        .last = iterations.last,
        .width = share->extent.width,
        .group_rows = ofl_min(geometry.group_rows, iterations.last - iterations.first),
        .block_points = geometry.block_points,
        .future = share->slot,
        .future_start = share->slot ? run->totals[0] : 0,
        .divides_call = share->extent.call_lanes > 0,
        .partials = share->partials,
        .lanes = geometry.lanes,
        .slices = geometry.slices,
        .phase = OFFLOAD_RUN_GROUPS,
        .digit = key_digits(run),
        .digits = key_digits(run),
        .longest_group =
            ofl_max(run->trips / FEWEST_GROUPS, run->is_demanded ? LONG_GROUP : SHORT_GROUP),
    };
    const struct ofl_future *awaited = ofl_awaited_by(run);
    if (awaited)
        arguments->launch.awaited = awaited->awaited;
    else
        ofl_settle_future(run);
    memcpy(arguments->kernel_args, run->kernel_args,
           run->region->kernel_arg_count * sizeof *run->kernel_args);
}

void ofl_gpu_sort(struct ofl_gpu_share *share)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    struct ofl_grid tiles = {ofl_divide_up(run->trips, OFFLOAD_SORT_TILE), 1},
                    digits = {1 << OFFLOAD_DIGIT_BITS, 1};
    struct arguments arguments;
    struct offload_launch *launch = &arguments.launch;
    fill_arguments(&arguments, share, (struct ofl_iterations){0, run->trips});
    for (launch->digit = 0; launch->digit < launch->digits; launch->digit++)
        for (launch->phase = launch->digit ? OFFLOAD_COUNT_DIGITS : OFFLOAD_FIND_KEYS;
             launch->phase < OFFLOAD_RUN_GROUPS; launch->phase++) {
            run->state->record->launches++;
            space->device->launch(space->compute_stream, share->kernel,
                                  launch->phase == OFFLOAD_ADD_UP_COUNTS ? digits : tiles,
                                  &arguments);
        }
}

static uint64_t workspace_bytes(const struct ofl_run *run, struct ofl_grid grid)
{
    const struct offload_region *region = run->region;
    if (region->scan_count)
        return OFFLOAD_TILE_STATE_BYTES +
               (uint64_t)grid.x * (OFFLOAD_TILE_STATE_BYTES * (uint64_t)region->scan_count +
                                   region->result_words * sizeof(uint64_t));
    if (!(run->version->flags & OFFLOAD_GROUPS))
        return 0;
    if (run->trips > INT32_MAX) /* it numbers them in 32 bits, so there is to be no room */
        return UINT64_C(1) << 60;
    uint64_t counts = (ofl_divide_up(run->trips, OFFLOAD_SORT_TILE) + 1) << OFFLOAD_DIGIT_BITS;
    return (4 * run->trips + counts) * sizeof(uint32_t);
}

static void launch_each_wave(const struct ofl_gpu_share *share, struct ofl_grid grid,
                             struct arguments *arguments)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    uint64_t waves = ofl_max(ofl_count_waves(run), 1);
    run->state->record->launches += waves - 1;
    for (arguments->launch.wave = ofl_value(&run->frame, run->version->first_wave).lo; waves--;
         arguments->launch.wave++)
        space->device->launch(space->compute_stream, share->kernel, grid, arguments);
}

/* The GPU's cache holds the end of what the last kernel touched.  So long kernels run forwards and
 * backwards by turns, which spares them some of the traffic that fusing them would. */
static bool turns_back(const struct ofl_gpu_share *share, uint64_t iterations)
{
    const struct ofl_run *run = share->run;
    return !run->frame.space->was_reversed && iterations == run->trips && !run->is_indivisible &&
           !run->tags && !share->extent.tile &&
           !(run->version->flags &
             (OFFLOAD_TILES | OFFLOAD_INNER_REDUCTION | OFFLOAD_GROUPS | OFFLOAD_WAVES));
}

/* Each launch combines all the partial results so far, so any of them can be the last. */
void ofl_gpu_launch(struct ofl_gpu_share *share, struct ofl_iterations iterations,
                    const ofl_footprints *footprints)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    uint64_t count = iterations.last - iterations.first;
    struct ofl_grid grid = grid_for(share, count);
    unsigned first_partial = share->partials;
    if (share->extent.result_words)
        share->partials += grid.x * grid.y;

    ofl_expect_gpu_errors(run);
    struct arguments arguments;
    fill_arguments(&arguments, share, iterations);
    arguments.launch.first_partial = first_partial;
    if (share->extent.tile)
        space->device->fill(space->compute_stream, share->workspace, 0, share->workspace_bytes);
    run->state->record->launches++;
    ofl_add_suspect(space->compute_stream, run->state->site);
    double work = ofl_work(run) * ofl_compute_fraction(count, run->trips, share->wave);
    bool is_queued = work < QUEUED_WORK && count == run->trips && !ofl_count_waves(run);
    arguments.launch.is_reversed = space->was_reversed = !is_queued && turns_back(share, count);
    bool timed = is_worth_timing(run->state->record, work, is_queued) && ofl_start_timer(space);
    if (is_queued)
        space->device->enqueue(space->compute_stream, share->kernel, grid, &arguments,
                               offsetof(struct arguments, kernel_args) +
                                   run->region->kernel_arg_count * sizeof *run->kernel_args);
    else
        launch_each_wave(share, grid, &arguments);
    if (timed)
        ofl_stop_timer(space, run->state->record, work, count);
    else if (ofl_settings()->measures) /* it is taken to be as long as the last that was timed */
        run->state->record->kernel_nanoseconds += run->state->record->last_kernel_nanoseconds;
    space->formulas = 0;
    ofl_commit_region(&run->frame, &run->state->program, footprints);
    if (work >= FENCED_WORK || count < run->trips)
        ofl_set_fence(space);
}

const char *ofl_gpu_begin(struct ofl_gpu_share *share, struct ofl_run *run)
{
    const struct ofl_device *device = run->frame.space->device;
    const struct ofl_loaded *loaded = load_kernel(run);
    *share = (struct ofl_gpu_share){.run = run, .kernel = loaded ? loaded->kernel : NULL};
    if (!loaded || !ofl_open_gpu_output(run) ||
        (run->state->program.recursive && !device->deepen_stack())) {
        ofl_do_without_gpu();
        return "its device code cannot be loaded";
    }
    if (!device->fit_stack(loaded->frame_bytes)) {
        ofl_tell(run->state,
                 "this region runs on the CPU, because the GPU has no room for %zu bytes of "
                 "local variables in each thread: %s",
                 loaded->frame_bytes, ofl_device_error);
        return "its local variables do not fit on the GPU";
    }
    share->extent = extent_of(run);
    share->arena_bytes = ofl_arena_bytes(run);
    unsigned lanes_per_arena =
        ofl_scratch_bytes(run) ? ofl_choose_geometry(share->extent).lanes : 1;
    if (share->arena_bytes && !(share->extent.most_blocks = ofl_blocks_with_arenas(
                                    device, share->arena_bytes, lanes_per_arena))) {
        ofl_tell(run->state,
                 "this region runs on the CPU, because the GPU has no room for %zu "
                 "bytes of blocks and local arrays in each iteration",
                 share->arena_bytes);
        return "its iterations need more memory than the GPU has";
    }
    share->geometry = ofl_choose_geometry(share->extent);
    share->alignment = share->geometry.alignment;
    struct ofl_grid grid = grid_for(share, run->trips);
    share->workspace_bytes = workspace_bytes(run, grid);
    share->all_arena_bytes =
        share->arena_bytes * grid.x * grid.y *
        ofl_min(OFFLOAD_BLOCK_THREADS, share->geometry.block_points * share->geometry.lanes) /
        lanes_per_arena;
    share->wave = (uint64_t)((double)run->trips * device->processors * share->geometry.surplus /
                             ((double)grid.x * grid.y));
    return NULL;
}

uint64_t ofl_full_wave(const struct ofl_gpu_share *share)
{
    return share->wave * share->run->frame.space->device->occupancy(share->kernel);
}

void ofl_gpu_finish(struct ofl_gpu_share *share)
{
    struct ofl_run *run = share->run;
    struct ofl_space *space = run->frame.space;
    if (!share->partials)
        return;
    ofl_await_kernels(space);
    ofl_merge_results(run->region, run->totals, (const uint64_t *)space->mailbox->results);
    ofl_record_copies(OFL_TO_HOST, 1, run->region->result_words * sizeof(uint64_t), space->site);
}

double ofl_kernel_seconds(const struct ofl_run *run)
{
    if (run->frame.space)
        ofl_read_timers(run->frame.space);
    double rate = run->state->record->kernel_rate;
    return rate > 0 ? ofl_work(run) / rate : 0;
}
