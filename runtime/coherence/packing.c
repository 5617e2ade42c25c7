/* Runs that only the device has are read or written there by the mover, as a region would do it,
 * and runs that both sides have are written on both.  Either way they keep their state.  Going
 * through the host's copy would cut the state map into a span for each run, and a column of a large
 * matrix has thousands.
 *
 * The mover works on the pinned buffer itself.  With no copy between it and the kernels around it,
 * processes that share a GPU need fewer turns on it. */
#include "coherence/packing.h"

#include <stdlib.h>
#include <string.h>

#include "base/trace.h"
#include "coherence/transfer.h"

enum {
    PIECE_BYTES = 8 << 10, /* one block of the mover: a few words for each thread */
    WORD = 8
};

/* `count` runs at `address`, which lie one after another at `buffer`. */
struct stretch {
    uintptr_t address;
    size_t run, period, count;
    char *buffer;
};

/* What one launch of the mover takes. */
struct batch {
    struct ofl_space *space;
    enum ofl_direction direction;
    struct offload_move move;
    char *buffers[OFFLOAD_MAX_PIECES];
    unsigned pieces, bytes;
};

static struct ofl_range hull_of(struct stretch stretch)
{
    return (struct ofl_range){stretch.address,
                              stretch.address + (stretch.count - 1) * stretch.period + stretch.run};
}

static struct stretch take_front(struct stretch *rest, size_t count)
{
    struct stretch front = *rest;
    front.count = ofl_min(count, rest->count);
    rest->address += front.count * rest->period;
    rest->buffer += front.count * rest->run;
    rest->count -= front.count;
    return front;
}

static void copy_runs(struct stretch stretch, enum ofl_direction direction)
{
    if (stretch.period == stretch.run) {
        stretch.run *= stretch.count;
        stretch.count = 1;
    }
    for (size_t k = 0; k < stretch.count; k++) {
        char *spread = (char *)(stretch.address + k * stretch.period);
        char *packed = stretch.buffer + k * stretch.run;
        if (direction == OFL_TO_HOST)
            memcpy(packed, spread, stretch.run);
        else
            memcpy(spread, packed, stretch.run);
    }
}

static void stage(const struct batch *batch, const char *pinned)
{
    for (unsigned k = 0; k < batch->pieces; k++) {
        const struct offload_piece *piece = &batch->move.pieces[k];
        copy_runs((struct stretch){(uintptr_t)pinned + piece->packed_at, piece->size,
                                   ofl_packed_size(piece->size), piece->count, batch->buffers[k]},
                  batch->direction);
    }
}

static void send_batch(struct batch *batch)
{
    struct ofl_space *space = batch->space;
    const struct ofl_device *device = space->device;
    struct ofl_grid grid = {batch->pieces, 1};
    bool up = batch->direction == OFL_TO_DEVICE;
    if (!batch->pieces)
        return;
    if (!up && ofl_is_tracing()) /* so that the wait is not the copy's */
        ofl_await_kernels(space);
    double start = ofl_trace_time();
    int turn = ofl_take_turn(device, &space->lane);
    char *pinned = space->lane.buffers[turn];
    batch->move.packed = space->lane.on_device + turn * OFL_SLICE;
    if (up)
        stage(batch, pinned);
    device->launch(space->compute_stream, space->mover, grid, &batch->move);
    space->kernels_running = true;
    if (up) {
        device->record(space->lane.idle[turn], space->compute_stream);
    } else {
        ofl_await_kernels(space);
        stage(batch, pinned);
    }
    ofl_record_copies(batch->direction, 1, batch->bytes, space->site);
    ofl_trace(up ? OFL_TRACK_UPLOADS : OFL_TRACK_DOWNLOADS, space->site, start, ofl_trace_time(),
              batch->bytes);
    batch->pieces = batch->bytes = 0;
}

static void add_to_batch(struct batch *batch, struct stretch rest)
{
    while (rest.count) {
        struct stretch piece = take_front(&rest, PIECE_BYTES / ofl_packed_size(rest.run));
        if (batch->pieces == OFFLOAD_MAX_PIECES || batch->bytes + PIECE_BYTES > OFL_SLICE)
            send_batch(batch);
        batch->buffers[batch->pieces] = piece.buffer;
        batch->move.pieces[batch->pieces++] =
            (struct offload_piece){ofl_mirror(batch->space, piece.address), piece.run, piece.count,
                                   piece.period, batch->bytes};
        batch->bytes += piece.count * ofl_packed_size(piece.run);
    }
}

static struct stretch stretch_of(const struct ofl_footprint *footprint, char *buffer)
{
    struct stretch whole = {footprint->range.lo, footprint->run, footprint->run, 1, buffer};
    if (footprint->period) {
        whole.period = footprint->period;
        whole.count = ofl_run_count(footprint);
    } else if (footprint->run % WORD == 0 &&
               footprint->run <= OFL_SLICE) { /* so that blocks can share it */
        whole = (struct stretch){footprint->range.lo, WORD, WORD, footprint->run / WORD, buffer};
    }
    return whole;
}

/* Takes the leading runs that have one state, or the one run that straddles a change.  The state
 * is given as 0 unless the mover can take them. */
static struct stretch take_alike(const struct ofl_space *space, struct stretch *rest,
                                 unsigned *state)
{
    struct ofl_range hull = hull_of(*rest);
    struct ofl_span span;
    ofl_map_take(&space->states, &hull, &span);
    size_t size = ofl_size(span.range);
    bool movable =
        size >= rest->run && rest->run <= PIECE_BYTES && rest->period <= UINT32_MAX && space->mover;
    *state = movable ? span.value : 0;
    return take_front(rest, size < rest->run ? 1 : (size - rest->run) / rest->period + 1);
}

void ofl_copy_packed(struct ofl_space *space, enum ofl_direction direction,
                     const ofl_footprints *footprints, char *buffer)
{
    bool writes = direction == OFL_TO_DEVICE;
    struct batch batch = {space, direction,
                          .move = {.movement = writes ? OFFLOAD_UNPACK : OFFLOAD_PACK}};
    OFL_ARRAY(struct stretch) on_host = {0};
    ofl_footprints host_footprints = {0};
    for (size_t k = 0; k < footprints->count; k++) {
        struct stretch rest = stretch_of(&footprints->items[k], buffer);
        for (unsigned state; rest.count;) {
            struct stretch part = take_alike(space, &rest, &state);
            if (writes && state == OFL_RESIDENT) { /* a twin would have to change too */
                copy_runs(part, direction);
                add_to_batch(&batch, part);
                continue;
            }
            if (state & OFL_DIRTY) {
                add_to_batch(&batch, part);
                continue;
            }
            OFL_PUSH(&on_host, part);
            OFL_PUSH(&host_footprints,
                     (struct ofl_footprint){
                         .range = hull_of(part),
                         .flags = writes ? OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT
                                         : OFL_FOOTPRINT_READ,
                         .run = part.run,
                         .period = part.count > 1 && part.period > part.run ? part.period : 0});
        }
        buffer = rest.buffer;
    }
    send_batch(&batch);
    for (size_t k = 0; writes && k < footprints->count; k++)
        ofl_log_work(&space->order, footprints->items[k].range, true);

    ofl_host_acquire(space, &host_footprints);
    for (size_t k = 0; k < on_host.count; k++)
        copy_runs(on_host.items[k], direction);
    free(host_footprints.items);
    free(on_host.items);
}
