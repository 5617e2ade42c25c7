/* Takes a range of iterations through the GPU: whole, in chunks that overlap transfers with
 * kernels, or in chunks that stream data too large for the device.
 *
 * To the coherence layer a chunk is a run like any other.  It acquires its footprints, so a halo or
 * a table that an earlier chunk brought does not move again; it launches; it commits.  The overlap
 * comes from the layers below: a transfer waits only for the kernels that touch its bytes.
 */
#include <stdlib.h>

#include "coherence/backing.h"
#include "coherence/eviction.h"
#include "coherence/staging_ring.h"
#include "exec/absence.h"
#include "exec/gpu.h"
#include "plan/chunks.h"

/* With less traffic than this, chunks cannot repay the planning; or, if the user demands them,
 * each would be too small for the staging ring. */
#define WORTH_PLANNING (8 * OFL_MIB)
#define WORTH_CUTTING OFL_MIB

/* Until a kernel has been timed, it counts as faster than the bus below this many operations for
 * each byte that moves. */
#define LIGHT_WORK 32

enum {
    PILOTS = 16, /* until the rates are known, chunks start at this fraction of the range */
    PROBES = 16, /* the fraction of the range from which a chunk's traffic is estimated */
    MOST_FOOTPRINTS =
        256,           /* with more, finding each chunk's would cost more than the overlap saves */
    CHUNKS_IN_CORE = 4 /* when streaming: one for each stage, and one whose memory is being moved */
};

struct pipeline {
    struct ofl_gpu_share *share;
    struct ofl_space *space;
    struct ofl_iterations rest; /* not yet started */
    ofl_footprints footprints;  /* of the latest chunk */
    ofl_ranges wanted;          /* output to download unasked */
    ofl_ranges written;         /* by the chunk that started last */
    uint64_t (*next_size)(struct pipeline *);
    bool looks_ahead; /* makes room for the next chunk while this one uploads */

    /* In core */
    double up, down; /* bytes for each iteration */
    uint64_t pilot, planned_at;
    struct ofl_chunks plan;
    int pilots, next_planned;

    /* Out of core */
    size_t capacity;
    uint64_t units; /* of alignment, in the chunk before */
};

static uint64_t remaining(const struct pipeline *p)
{
    return p->rest.last - p->rest.first;
}

static struct ofl_iterations front(const struct pipeline *p, uint64_t size)
{
    return (struct ofl_iterations){p->rest.first, p->rest.first + ofl_min(size, remaining(p))};
}

/* ---- Running chunks ---- */

/* Starts to download what is wanted of the output of the chunk before, unless the next chunk writes
 * it too.  Takes `next`. */
static void send_output_home(struct pipeline *p, ofl_ranges next)
{
    ofl_ranges final = ofl_ranges_without(&p->written, &next);
    ofl_ranges unwanted = ofl_ranges_without(&final, &p->wanted);
    ofl_ranges going = ofl_ranges_without(&final, &unwanted);
    ofl_start_downloads(p->space, &going);
    free(final.items);
    free(unwanted.items);
    free(going.items);
    free(p->written.items);
    p->written = next;
}

bool ofl_follows_pointers(const struct ofl_run *run)
{
    return run->region->summary.flow_count || run->state->program.parts.count > 1;
}

/* Pointers are followed in host memory, which must not be changing. */
static void find_footprints(struct pipeline *p, struct ofl_iterations chunk)
{
    if (ofl_follows_pointers(p->share->run))
        ofl_await_arrival(p->space, OFL_EVERYWHERE);
    ofl_find_footprints(p->share->run, chunk, &p->footprints);
}

static bool start_chunk(struct pipeline *p, struct ofl_iterations chunk)
{
    if (!ofl_device_acquire(p->space, &p->footprints))
        return false;
    p->rest.first = chunk.last;
    if (p->looks_ahead && remaining(p)) {
        find_footprints(p, front(p, p->next_size(p)));
        ofl_make_room_ahead(p->space, &p->footprints);
        find_footprints(p, chunk);
    }
    ofl_send_off(p->space);
    ofl_gpu_launch(p->share, chunk, &p->footprints);
    return true;
}

static void run_chunks(void *argument)
{
    struct pipeline *p = argument;
    while (remaining(p)) {
        struct ofl_iterations chunk = front(p, p->next_size(p));
        find_footprints(p, chunk);
        send_output_home(p, ofl_written_by(&p->footprints));
        if (!ofl_make_room(p->space, &p->footprints) || !start_chunk(p, chunk))
            break;
    }
    send_output_home(p, (ofl_ranges){0});
}

/* ---- In core ---- */

/* One direction stands in for the other until both have been measured. */
static double seconds_to_move(double bytes, enum ofl_direction direction)
{
    double rate = ofl_bus_rate(direction) > 0 ? ofl_bus_rate(direction) : ofl_bus_rate(!direction);
    return rate > 0 ? bytes / rate : 0;
}

/* Of the rest.  A time is 0 if its rate is not known yet.
 *
 * A kernel may run at a fraction of its rate with one block on each processor.  That does no harm
 * while it waits for the bus anyway; otherwise a wave must be all that the processors can hold. */
static struct ofl_workload workload_of(const struct pipeline *p)
{
    const struct ofl_gpu_share *share = p->share;
    const struct ofl_run *run = share->run;
    struct ofl_workload load = {
        .iterations = remaining(p),
        .alignment = share->alignment,
        .wave = share->wave,
        .upload = seconds_to_move(p->up * (double)remaining(p), OFL_TO_DEVICE),
        .compute =
            ofl_kernel_seconds(run) * ofl_compute_fraction(remaining(p), run->trips, share->wave),
        .download = seconds_to_move(p->down * (double)remaining(p), OFL_TO_HOST),
        .latency = ofl_bus_latency(),
    };
    bool waits_for_bus = load.compute > 0
                             ? load.compute < load.upload + load.download
                             : ofl_work(run) < LIGHT_WORK * (p->up + p->down) * (double)run->trips;
    if (!waits_for_bus)
        load.wave = ofl_full_wave(share);
    return load;
}

/* Plans the rest, if the rates are known. */
static bool make_plan(struct pipeline *p)
{
    struct ofl_workload load = workload_of(p);
    if (load.compute <= 0 || load.upload + load.download <= 0)
        return false;
    p->plan = ofl_plan_chunks(&load, ofl_settings()->chunking);
    p->planned_at = p->rest.first;
    return true;
}

static uint64_t planned_size(struct pipeline *p)
{
    if (!p->plan.count &&
        !make_plan(p)) /* the longer a kernel takes to be timed, the slower it is */
        return p->pilots++ < 2 ? p->pilot : (p->pilot *= 2);
    return p->planned_at + p->plan.ends[p->next_planned++] - p->rest.first;
}

static size_t smallest_traffic(void)
{
    return ofl_settings()->chunking == OFL_CHUNKS_AUTO ? WORTH_PLANNING : WORTH_CUTTING;
}

/* A quick test, from the footprints alone.  Transient data would travel once for each chunk. */
static bool may_gain_by_chunks(const struct pipeline *p)
{
    size_t bytes = 0;
    if (p->footprints.count > MOST_FOOTPRINTS || remaining(p) <= p->share->alignment ||
        ofl_count_waves(p->share->run))
        return false;
    for (size_t k = 0; k < p->footprints.count; k++) {
        if (p->footprints.items[k].flags & OFL_FOOTPRINT_TRANSIENT)
            return false;
        bytes += ofl_size(p->footprints.items[k].range);
    }
    return bytes >= smallest_traffic() && ofl_settings()->chunking != OFL_CHUNKS_NONE;
}

/* The traffic that grows with the iterations, found from how much less a part of them has. */
static bool measure_traffic(struct pipeline *p)
{
    struct ofl_traffic all = ofl_traffic_of(p->space, &p->footprints, &p->wanted);
    if (all.up + all.down < smallest_traffic())
        return false;
    uint64_t probe = ofl_divide_up(remaining(p), PROBES);
    find_footprints(p, front(p, probe));
    struct ofl_traffic part = ofl_traffic_of(p->space, &p->footprints, &p->wanted);
    find_footprints(p, p->rest);
    double others = (double)(remaining(p) - probe);
    p->up = (double)(all.up - ofl_min(all.up, part.up)) / others;
    p->down = (double)(all.down - ofl_min(all.down, part.down)) / others;
    /* Chunks that write columns would need the gaps between them uploaded. */
    return part.scattered <= all.scattered &&
           (p->up + p->down) * (double)remaining(p) >= (double)smallest_traffic();
}

static bool choose_chunks(struct pipeline *p)
{
    if (!may_gain_by_chunks(p))
        return false;
    p->wanted = ofl_find_wanted(p->share->run, p->rest);
    if (!measure_traffic(p))
        return false;
    struct ofl_workload load = workload_of(p);
    uint64_t unit = ofl_chunk_unit(&load), pilot = ofl_divide_up(remaining(p), PILOTS);
    if (ofl_settings()->chunking == OFL_CHUNKS_AUTO)
        pilot = ofl_max(pilot, load.wave - load.wave % unit);
    p->pilot = ofl_divide_up(pilot, unit) * unit;
    return make_plan(p) ? p->plan.count > 1 : p->pilot < remaining(p);
}

/* The range is a chunk of the caller's.  What later ones write too must not come home yet. */
static void choose_one_chunk(struct pipeline *p)
{
    struct ofl_run *run = p->share->run;
    ofl_ranges wanted = ofl_find_wanted(run, p->rest), later = {0};
    if (wanted.count && p->rest.last < run->trips) {
        find_footprints(p, (struct ofl_iterations){p->rest.last, run->trips});
        later = ofl_written_by(&p->footprints);
    }
    p->wanted = ofl_ranges_without(&wanted, &later);
    free(wanted.items);
    free(later.items);
}

static uint64_t whole_size(struct pipeline *p)
{
    return remaining(p);
}

/* ---- Out of core ---- */

static size_t bytes_for(struct pipeline *p, uint64_t units)
{
    find_footprints(p, front(p, units * p->share->alignment));
    return ofl_bytes_to_hold(p->space, &p->footprints);
}

/* Nearly the most iterations whose data takes a fair part of the room that is left by the data
 * which even the smallest chunk needs. */
static uint64_t fitting_size(struct pipeline *p)
{
    size_t least = bytes_for(p, 1);
    size_t allowed = least + (p->capacity - ofl_min(least, p->capacity)) / CHUNKS_IN_CORE;
    uint64_t all = ofl_divide_up(remaining(p), p->share->alignment), units = ofl_min(p->units, all);
    while (units > 1 && bytes_for(p, units) > allowed)
        units /= 2;
    while (units < all && bytes_for(p, ofl_min(2 * units, all)) <= allowed)
        units = ofl_min(2 * units, all);
    for (uint64_t step = units / 2; units < all && step > units / 8; step /= 2)
        if (bytes_for(p, ofl_min(units + step, all)) <= allowed)
            units = ofl_min(units + step, all);
    return (p->units = units) * p->share->alignment;
}

/* All output will be evicted before long, so all of it is wanted. */
static void choose_streaming(struct pipeline *p)
{
    p->capacity = ofl_capacity(p->space);
    p->units = 1;
    if (ofl_settings()->chunking == OFL_CHUNKS_NONE)
        return;
    p->looks_ahead = !ofl_follows_pointers(p->share->run);
    OFL_PUSH(&p->wanted, OFL_EVERYWHERE);
}

uint64_t ofl_gpu_iterate(struct ofl_gpu_share *share, uint64_t first, uint64_t last)
{
    struct pipeline p = {.share = share, .space = share->run->frame.space, .rest = {first, last}};
    struct ofl_run *run = share->run;
    struct ofl_memo_ticket memo =
        last - first == run->trips && !p.space->staging ? run->memo : (struct ofl_memo_ticket){0};
    const ofl_footprints *ready = ofl_recall_footprints(memo, &run->frame, run->kernel_args);
    if (ready) {
        ofl_gpu_launch(share, p.rest, ready);
        return last;
    }
    ofl_find_footprints(run, p.rest, &p.footprints);
    if (!ofl_make_room(p.space, &p.footprints)) {
        choose_streaming(&p);
        p.next_size = fitting_size;
    } else if (p.space->staging) {
        choose_one_chunk(&p);
        p.next_size = whole_size;
    } else if (choose_chunks(&p)) {
        p.next_size = planned_size;
    }
    if (p.next_size)
        ofl_with_staging_ring(p.space, SIZE_MAX, run_chunks, &p);
    else if (start_chunk(&p, p.rest))
        ofl_keep_footprints(memo, &run->frame, &p.footprints);
    if (remaining(&p) && !ofl_has_any_memory(p.space))
        ofl_do_without_gpu();
    else if (remaining(&p))
        ofl_tell(share->run->state, "this region runs on the CPU%s: %s",
                 ofl_may_miss_fault(&p.footprints)
                     ? ""
                     : ", because its data does not fit on the GPU, even in chunks",
                 ofl_device_error);
    free(p.footprints.items);
    free(p.wanted.items);
    return p.rest.first;
}
