/* Transfers take one of two roads.
 *
 * Large spans are cut into slices, which the CPU threads stage through their own double buffers on
 * the upload or download stream.  One thread cannot fill the bus; several can.
 *
 * Small spans are packed into one buffer and cross in one copy, on the compute stream.  The mover
 * kernel scatters or gathers them on the device.
 */
#include "coherence/transfer.h"

#include <stdlib.h>

#include "base/pool.h"
#include "base/settings.h"
#include "base/threads.h"

#define SMALL (64 * OFL_KIB) /* below this, a copy's fixed cost outweighs its bytes */

enum { MAX_LANES = 16, SLICES_PER_LANE = 2 };

/* Lane k is used only by pool worker k.  Worker 0 uses its space's own. */
static struct ofl_lane lanes[MAX_LANES];

struct job {
    struct ofl_space *space;
    enum ofl_direction direction;
    ofl_stager *stage;
    ofl_spans slices;
    atomic_size_t next;
};

bool ofl_open_lane(const struct ofl_device *device, struct ofl_lane *lane)
{
    if (!lane->buffers[0] && (lane->idle[0] = device->create_event()) &&
        (lane->idle[1] = device->create_event()) &&
        (lane->buffers[0] = device->pin(2 * OFL_SLICE, NULL)))
        lane->buffers[1] = lane->buffers[0] + OFL_SLICE;
    return lane->buffers[0];
}

static void open_shared_lanes(void *device_table, int worker)
{
    const struct ofl_device *device = device_table;
    device->enter();
    if (worker)
        ofl_open_lane(device, &lanes[worker]);
    else /* stay long enough for the other workers to come */
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    device->leave();
}

void ofl_open_all_lanes(const struct ofl_device *device)
{
    ofl_pool_run(MAX_LANES, open_shared_lanes, (void *)device);
}

/* Returns the number of the lane's other buffer, once its last copy has ended. */
static int take_turn(const struct ofl_device *device, struct ofl_lane *lane)
{
    lane->turn ^= 1;
    device->await_event(lane->idle[lane->turn]);
    return lane->turn;
}

static const struct ofl_span *next_slice(struct job *job)
{
    size_t k = job->next++;
    return k < job->slices.count ? &job->slices.items[k] : NULL;
}

static void upload_slices(struct job *job, struct ofl_lane *lane)
{
    struct ofl_space *space = job->space;
    for (const struct ofl_span *slice; (slice = next_slice(job));) {
        int turn = take_turn(space->device, lane);
        job->stage(space, *slice, lane->buffers[turn]);
        space->device->upload(space->upload_stream, ofl_mirror(space, slice->range.lo),
                              lane->buffers[turn], ofl_size(slice->range));
        space->device->record(lane->idle[turn], space->upload_stream);
    }
}

static void download_slices(struct job *job, struct ofl_lane *lane)
{
    struct ofl_space *space = job->space;
    const struct ofl_span *arriving = NULL;
    do {
        const struct ofl_span *slice = next_slice(job);
        int turn = take_turn(space->device, lane);
        if (slice) {
            space->device->download(space->download_stream, lane->buffers[turn],
                                    ofl_mirror(space, slice->range.lo), ofl_size(slice->range));
            space->device->record(lane->idle[turn], space->download_stream);
        }
        if (arriving) {
            space->device->await_event(lane->idle[!turn]);
            ofl_check_mailbox(space);
            job->stage(space, *arriving, lane->buffers[!turn]);
        }
        arriving = slice;
    } while (arriving);
}

static void move_slices(void *argument, int worker)
{
    struct job *job = argument;
    const struct ofl_device *device = job->space->device;
    struct ofl_lane *lane = worker ? &lanes[worker] : &job->space->lane;
    device->enter();
    if (ofl_open_lane(device, lane)) /* if not, the other lanes do the work */
        (job->direction == OFL_TO_DEVICE ? upload_slices : download_slices)(job, lane);
    device->leave();
}

/* Makes `later` wait for what `earlier` has been given so far. */
static void order(struct ofl_space *space, ofl_stream earlier, ofl_stream later)
{
    space->device->record(space->handover, earlier);
    space->device->follow(later, space->handover);
}

static void move_large(struct job *job)
{
    struct ofl_space *space = job->space;
    bool up = job->direction == OFL_TO_DEVICE;
    order(space, space->compute_stream, up ? space->upload_stream : space->download_stream);
    ofl_pool_run((int)ofl_min(MAX_LANES, ofl_divide_up(job->slices.count, SLICES_PER_LANE)),
                 move_slices, job);
    if (up)
        order(space, space->upload_stream, space->compute_stream);
}

/* Spans lie in the packed buffer on multiples of 8, so that the mover can move words. */
static size_t packed_size(const struct ofl_span *span)
{
    return (ofl_size(span->range) + 7) & ~(size_t)7;
}

static void run_mover(struct ofl_space *space, const struct ofl_span *spans, size_t count,
                      bool unpack)
{
    struct offload_move move = {.packed = space->packed, .unpack = unpack};
    unsigned used = 0, at = 0;
    for (size_t k = 0; k < count; at += packed_size(&spans[k++])) {
        uintptr_t address = ofl_mirror(space, spans[k].range.lo);
        unsigned size = ofl_size(spans[k].range);
        struct offload_piece *last = &move.pieces[used ? used - 1 : 0];
        if (used && last->count == 1 && address - last->address <= UINT32_MAX)
            last->period = address - last->address;
        if (used && size == last->size &&
            address == last->address + (uintptr_t)last->count * last->period) {
            last->count++;
            continue;
        }
        if (used == OFFLOAD_MAX_PIECES) {
            space->device->launch(space->compute_stream, space->mover, (struct ofl_grid){used, 1},
                                  &move);
            used = 0;
        }
        move.pieces[used++] = (struct offload_piece){address, size, 1, 0, at};
    }
    space->device->launch(space->compute_stream, space->mover, (struct ofl_grid){used, 1}, &move);
}

static void stage_packed(const struct job *job, const struct ofl_span *spans, size_t count,
                         char *buffer)
{
    for (size_t k = 0; k < count; buffer += packed_size(&spans[k++]))
        job->stage(job->space, spans[k], buffer);
}

/* Moves as many of the spans as fit in one buffer, and returns their number. */
static size_t move_packed(const struct job *job, const struct ofl_span *spans, size_t available)
{
    struct ofl_space *space = job->space;
    const struct ofl_device *device = space->device;
    size_t count = 1, bytes = packed_size(spans);
    while (space->mover && count < available && bytes + packed_size(&spans[count]) <= OFL_SLICE)
        bytes += packed_size(&spans[count++]);
    uintptr_t on_device = count > 1 ? space->packed : ofl_mirror(space, spans->range.lo);
    if (count == 1)
        bytes = ofl_size(spans->range);

    int turn = take_turn(device, &space->lane);
    char *buffer = space->lane.buffers[turn];
    if (job->direction == OFL_TO_DEVICE) {
        stage_packed(job, spans, count, buffer);
        device->upload(space->compute_stream, on_device, buffer, bytes);
        device->record(space->lane.idle[turn], space->compute_stream);
        if (count > 1)
            run_mover(space, spans, count, true);
    } else {
        if (count > 1)
            run_mover(space, spans, count, false);
        device->download(space->compute_stream, buffer, on_device, bytes);
        space->kernels_running = true;
        ofl_await_kernels(space);
        stage_packed(job, spans, count, buffer);
    }
    ofl_record_copies(job->direction, 1, bytes, space->site);
    return count;
}

void ofl_transfer(struct ofl_space *space, enum ofl_direction direction, const ofl_spans *spans,
                  ofl_stager *stage)
{
    struct job job = {.space = space, .direction = direction, .stage = stage};
    ofl_spans small = {0};
    size_t large_bytes = 0;
    for (size_t k = 0; k < spans->count; k++) {
        struct ofl_span span = spans->items[k], slice = span;
        bool is_small = ofl_size(span.range) < SMALL;
        large_bytes += is_small ? 0 : ofl_size(span.range);
        for (; slice.range.lo < span.range.hi; slice.range.lo = slice.range.hi) {
            slice.range.hi = ofl_min(span.range.hi, (slice.range.lo | (OFL_SLICE - 1)) + 1);
            OFL_PUSH(is_small ? &small : &job.slices, slice);
        }
    }
    if (job.slices.count) {
        bool unhindered = !space->kernels_running;
        double start = ofl_now();
        move_large(&job);
        if (unhindered)
            ofl_note_transfer(direction, large_bytes, ofl_now() - start);
        ofl_record_copies(direction, job.slices.count, large_bytes, space->site);
    }
    for (size_t done = 0; done < small.count;)
        done += move_packed(&job, small.items + done, small.count - done);
    free(small.items);
    free(job.slices.items);
}
