/* Transfers take one of two roads.
 *
 * Large spans go by the staging ring, on streams of their own, beside kernels that use other bytes.
 *
 * The rest go through the space's lane, on the compute stream.  Small spans are packed into one
 * buffer and cross in one copy; the mover kernel scatters or gathers them on the device.
 *
 * On either road, an upload that is mostly zeros is compressed.
 */
#include "coherence/transfer.h"

#include <stdlib.h>

#include "base/trace.h"
#include "coherence/coherence.h"
#include "coherence/sparse.h"
#include "coherence/staging_ring.h"

#define SMALL (64 * OFL_KIB)           /* below this, a copy's fixed cost outweighs its bytes */
#define SMALLEST_SPARSE (16 * OFL_KIB) /* that is worth a launch of the mover */

struct job {
    struct ofl_space *space;
    enum ofl_direction direction;
    ofl_stager *stage;
    const ofl_spans *spans;
    bool waits; /* for what goes by the staging ring */
};

bool ofl_open_lane(const struct ofl_device *device, struct ofl_lane *lane)
{
    if ((lane->idle[0] = device->create_event()) && (lane->idle[1] = device->create_event()) &&
        (lane->buffers[0] = device->pin(2 * OFL_SLICE, &lane->on_device)))
        lane->buffers[1] = lane->buffers[0] + OFL_SLICE;
    return lane->buffers[0];
}

static bool is_small(const struct ofl_span *span)
{
    return ofl_size(span->range) < SMALL;
}

int ofl_take_turn(const struct ofl_device *device, struct ofl_lane *lane)
{
    lane->turn ^= 1;
    device->await_event(lane->idle[lane->turn]);
    return lane->turn;
}

static void run_mover(struct ofl_space *space, const struct ofl_span *spans, size_t count,
                      enum offload_movement movement)
{
    struct offload_move move = {.packed = space->packed, .movement = movement};
    unsigned used = 0, at = 0;
    for (size_t k = 0; k < count; at += ofl_packed_size(ofl_size(spans[k++].range))) {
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
    for (size_t k = 0; k < count; buffer += ofl_packed_size(ofl_size(spans[k++].range)))
        job->stage(job->space, spans[k], buffer);
}

static bool is_sparse(const struct ofl_span *span)
{
    return ofl_size(span->range) >= SMALLEST_SPARSE && !(span->value & OFL_MAY_FAULT) &&
           ofl_looks_sparse((const char *)span->range.lo, ofl_size(span->range));
}

/* It lies within one slice. */
static void upload_compressed(const struct job *job, struct ofl_span span)
{
    struct ofl_space *space = job->space;
    double start = ofl_trace_time();
    int turn = ofl_take_turn(space->device, &space->lane), counts[OFL_SLICE / OFL_PIECE],
        *count = counts;
    size_t offset = span.range.lo % OFL_SLICE;
    struct ofl_staged staged = {span.range, space->lane.buffers[turn] + offset,
                                space->lane.on_device + turn * OFL_SLICE + offset, counts};
    job->stage(space, span, staged.bytes);
    for (struct ofl_range rest = span.range, piece; ofl_take_piece(&rest, &piece);)
        *count++ = ofl_compress(space, piece, staged.bytes + (piece.lo - span.range.lo));
    size_t bytes = ofl_upload_staged(space, space->compute_stream, staged);
    space->device->record(space->lane.idle[turn], space->compute_stream);
    ofl_trace(OFL_TRACK_UPLOADS, space->site, start, ofl_trace_time(), bytes);
}

/* Moves as many of the spans as fit in one buffer, and returns their number. */
static size_t move_packed(const struct job *job, const struct ofl_span *spans, size_t available)
{
    struct ofl_space *space = job->space;
    const struct ofl_device *device = space->device;
    size_t count = 1, bytes = ofl_packed_size(ofl_size(spans->range));
    while (space->mover && is_small(spans) && count < available && is_small(&spans[count]) &&
           bytes + ofl_packed_size(ofl_size(spans[count].range)) <= OFL_SLICE)
        bytes += ofl_packed_size(ofl_size(spans[count++].range));
    uintptr_t on_device = count > 1 ? space->packed : ofl_mirror(space, spans->range.lo);
    if (count == 1)
        bytes = ofl_size(spans->range);

    if (job->direction == OFL_TO_HOST && ofl_is_tracing()) /* so that the wait is not the copy's */
        ofl_await_kernels(space);
    double start = ofl_trace_time();
    int turn = ofl_take_turn(device, &space->lane);
    char *buffer = space->lane.buffers[turn];
    if (job->direction == OFL_TO_DEVICE) {
        stage_packed(job, spans, count, buffer);
        device->upload(space->compute_stream, on_device, buffer, bytes);
        device->record(space->lane.idle[turn], space->compute_stream);
        if (count > 1)
            run_mover(space, spans, count, OFFLOAD_UNPACK);
    } else {
        if (count > 1)
            run_mover(space, spans, count, OFFLOAD_PACK);
        device->download(space->compute_stream, buffer, on_device, bytes);
        space->kernels_running = true;
        ofl_await_kernels(space);
        stage_packed(job, spans, count, buffer);
    }
    ofl_record_copies(job->direction, 1, bytes, space->site);
    ofl_trace(job->direction == OFL_TO_DEVICE ? OFL_TRACK_UPLOADS : OFL_TRACK_DOWNLOADS,
              space->site, start, ofl_trace_time(), bytes);
    return count;
}

static void move_by_lane(const struct job *job)
{
    ofl_spans slices = {0};
    for (size_t k = 0; k < job->spans->count; k++) {
        struct ofl_span span = job->spans->items[k], slice = span;
        if (job->space->staging && !is_small(&span))
            continue;
        bool compresses = job->direction == OFL_TO_DEVICE && is_sparse(&span);
        for (; slice.range.lo < span.range.hi; slice.range.lo = slice.range.hi) {
            slice.range.hi = ofl_min(span.range.hi, (slice.range.lo | (OFL_SLICE - 1)) + 1);
            if (compresses)
                upload_compressed(job, slice);
            else
                OFL_PUSH(&slices, slice);
        }
    }
    for (size_t done = 0; done < slices.count;)
        done += move_packed(job, slices.items + done, slices.count - done);
    free(slices.items);
}

static void await_arrivals(const struct job *job)
{
    for (size_t k = 0; k < job->spans->count; k++)
        ofl_await_arrival(job->space, job->spans->items[k].range);
}

/* A download that is waited for starts once its kernels have ended, so that it can be timed. */
static void load_rings(const struct job *job)
{
    struct ofl_space *space = job->space;
    for (size_t k = 0; k < job->spans->count; k++) {
        struct ofl_span span = job->spans->items[k];
        if (is_small(&span))
            continue;
        if (job->direction == OFL_TO_HOST && job->waits && k == 0)
            ofl_await_position(space, ofl_last_conflict(space, span.range, OFL_WITH_WRITES));
        if (job->direction == OFL_TO_HOST)
            ofl_note_fetch(&space->demand, span.range);
        ofl_convey(space, job->direction, span, job->stage);
    }
}

static void move(void *argument)
{
    const struct job *job = argument;
    struct ofl_space *space = job->space;
    if (space->staging) {
        await_arrivals(job);
        load_rings(job);
        if (job->waits && job->direction == OFL_TO_DEVICE)
            ofl_send_off(space);
        else if (job->waits)
            await_arrivals(job);
    }
    move_by_lane(job);
    for (size_t k = 0; job->direction == OFL_TO_DEVICE && k < job->spans->count; k++)
        ofl_log_work(&space->order, job->spans->items[k].range, true);
}

static void run_job(struct job job)
{
    size_t large_bytes = 0;
    for (size_t k = 0; k < job.spans->count; k++)
        large_bytes += is_small(&job.spans->items[k]) ? 0 : ofl_size(job.spans->items[k].range);
    if (large_bytes > OFL_SLICE)
        ofl_with_staging_ring(job.space, large_bytes, move, &job);
    else
        move(&job);
}

void ofl_transfer(struct ofl_space *space, enum ofl_direction direction, const ofl_spans *spans,
                  ofl_stager *stage)
{
    run_job((struct job){space, direction, stage, spans,
                         .waits = direction == OFL_TO_HOST || !space->staging});
}

void ofl_start_download(struct ofl_space *space, const ofl_spans *spans, ofl_stager *stage)
{
    run_job((struct job){space, OFL_TO_HOST, stage, spans, .waits = false});
}
