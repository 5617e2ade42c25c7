/* A span is cut into parcels, each of which crosses the bus in one copy.  A parcel takes a buffer,
 * goes through two steps, and gives the buffer back:
 *
 *               first step           second step
 *   upload      the crew stages it   it crosses
 *   download    it crosses           the crew stages it
 *
 * The crew takes a parcel in pieces, so that the first one is ready soon.
 */
#include "coherence/staging_ring.h"

#include <time.h>

#include "base/pool.h"
#include "base/signals.h"
#include "base/threads.h"
#include "base/trace.h"

#define PARCEL (4 * OFL_MIB) /* large enough to hide the cost of starting a copy */
#define PIECE (256 * OFL_KIB)

/* The crew sleeps in naps of this length once it has been idle for ten of them. */
#define NAP_SECONDS 100e-6

enum {
    PIECES = PARCEL / PIECE,
    BUFFERS = 8,   /* in each direction */
    CONVEYORS = 2, /* 128 MiB in all; further threads wait their turn */
    LARGEST_CREW = 32,
    SMALL_CREW = 6, /* with fewer, the holder stages too, though the rings stand still meanwhile */
    SPINS_PER_LOOK = 16
};

struct parcel {
    struct ofl_span span;
    ofl_stager *stage;
    uint64_t after; /* a position on the compute stream, or 0 */
};

struct buffer {
    _Alignas(64) atomic_int unstaged; /* pieces */
    struct parcel parcel;
    char *bytes; /* a byte lies at its host address modulo PARCEL */
    ofl_event crossed;
    double entered_at; /* only while tracing */
};

/* Parcels are numbered as they enter; parcel n uses buffer n % BUFFERS. */
struct ring {
    struct buffer buffers[BUFFERS];
    OFL_ARRAY(struct parcel) waiting;
    size_t first_waiting;
    uint64_t entered, stepped, left, sent_off;
    uint64_t followed; /* the position that the stream is known to wait for */
    size_t bytes_left;
    double traced_until;
    _Alignas(64) _Atomic uint64_t offered; /* pieces, for the crew */
    _Alignas(64) _Atomic uint64_t taken;
};

struct ofl_conveyor {
    struct ring rings[2];    /* by direction */
    struct ofl_space *space; /* null while nobody holds it; `lock` guards that */
    atomic_int crew;
    atomic_bool working, away;
    atomic_bool standing_in; /* the deputy may be turning the rings */
    void (*task)(void *);
    void *argument;
};

static struct ofl_conveyor conveyors[CONVEYORS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;

/* ---- The crew ---- */

static bool stage_piece(struct ofl_conveyor *conveyor, struct ring *ring)
{
    uint64_t number = ring->taken;
    do {
        if (number >= ring->offered)
            return false;
    } while (!atomic_compare_exchange_weak(&ring->taken, &number, number + 1));

    struct buffer *buffer = &ring->buffers[number / PIECES % BUFFERS];
    struct ofl_span piece = buffer->parcel.span;
    uintptr_t start = (piece.range.lo & ~(PARCEL - 1)) + number % PIECES * PIECE;
    piece.range = ofl_intersect(piece.range, (struct ofl_range){start, start + PIECE});
    if (!ofl_is_empty(piece.range)) {
        double began = ofl_now();
        buffer->parcel.stage(conveyor->space, piece, buffer->bytes + piece.range.lo % PARCEL);
        ofl_note_staging(ofl_size(piece.range), ofl_now() - began);
    }
    buffer->unstaged--;
    return true;
}

/* Uploads come first, since kernels wait for them. */
static bool stage_any(struct ofl_conveyor *conveyor)
{
    return stage_piece(conveyor, &conveyor->rings[OFL_TO_DEVICE]) ||
           stage_piece(conveyor, &conveyor->rings[OFL_TO_HOST]);
}

bool ofl_help_staging(void)
{
    ofl_pool_safepoint(false);
    for (int k = 0; k < CONVEYORS; k++)
        if (stage_any(&conveyors[k]))
            return true;
    return false;
}

static void relax(void)
{
    for (int k = 0; k < SPINS_PER_LOOK; k++)
        __builtin_ia32_pause();
}

/* ---- Turning the rings ---- */

static void start_staging(struct ring *ring, struct buffer *buffer)
{
    buffer->unstaged = PIECES;
    ring->offered += PIECES;
}

static void start_crossing(struct ofl_space *space, enum ofl_direction direction,
                           struct buffer *buffer)
{
    const struct ofl_device *device = space->device;
    struct ring *ring = &space->conveyor->rings[direction];
    ofl_stream stream = direction == OFL_TO_DEVICE ? space->upload_stream : space->download_stream;
    struct ofl_range range = buffer->parcel.span.range;
    char *bytes = buffer->bytes + range.lo % PARCEL;
    if (buffer->parcel.after > ofl_max(ring->followed, space->order.settled)) {
        ring->followed = buffer->parcel.after;
        device->follow(stream, ofl_fence_at(space, ring->followed));
    }
    if (direction == OFL_TO_DEVICE)
        device->upload(stream, ofl_mirror(space, range.lo), bytes, ofl_size(range));
    else
        device->download(stream, bytes, ofl_mirror(space, range.lo), ofl_size(range));
    device->record(buffer->crossed, stream);
}

/* Parcels overlap, so each is shown from where the one before it ends. */
static void trace_parcel(const struct ofl_space *space, enum ofl_track track, struct ring *ring,
                         const struct buffer *buffer)
{
    if (!ofl_is_tracing())
        return;
    double start =
        buffer->entered_at > ring->traced_until ? buffer->entered_at : ring->traced_until;
    ring->traced_until = ofl_now();
    ofl_trace(track, space->site, start, ring->traced_until, ofl_size(buffer->parcel.span.range));
}

/* Moves each parcel on whose step has ended.  Returns whether any moved. */
static bool turn_ring(struct ofl_space *space, enum ofl_direction direction)
{
    struct ring *ring = &space->conveyor->rings[direction];
    bool up = direction == OFL_TO_DEVICE;
    uint64_t before = ring->entered + ring->stepped + ring->left;
    for (; ring->stepped < ring->entered; ring->stepped++) {
        struct buffer *buffer = &ring->buffers[ring->stepped % BUFFERS];
        if (up ? buffer->unstaged : !space->device->has_passed(buffer->crossed))
            break;
        if (up) {
            start_crossing(space, direction, buffer);
            trace_parcel(space, OFL_TRACK_UPLOADS, ring, buffer);
        } else {
            ofl_check_mailbox(space);
            start_staging(ring, buffer);
        }
    }
    for (; ring->left < ring->stepped; ring->left++) {
        struct buffer *buffer = &ring->buffers[ring->left % BUFFERS];
        if (up ? !space->device->has_passed(buffer->crossed) : buffer->unstaged)
            break;
        if (!up)
            trace_parcel(space, OFL_TRACK_DOWNLOADS, ring, buffer);
        ring->bytes_left += ofl_size(buffer->parcel.span.range);
    }
    while (ring->first_waiting < ring->waiting.count && ring->entered - ring->left < BUFFERS) {
        struct buffer *buffer = &ring->buffers[ring->entered++ % BUFFERS];
        buffer->parcel = ring->waiting.items[ring->first_waiting++];
        buffer->entered_at = ofl_trace_time();
        if (up)
            start_staging(ring, buffer);
        else
            start_crossing(space, direction, buffer);
    }
    if (ring->first_waiting == ring->waiting.count)
        ring->first_waiting = ring->waiting.count = 0;
    return ring->entered + ring->stepped + ring->left != before;
}

static void turn(struct ofl_space *space)
{
    struct ofl_conveyor *conveyor = space->conveyor;
    bool moved = turn_ring(space, OFL_TO_DEVICE);
    moved |= turn_ring(space, OFL_TO_HOST);
    if (!moved && !(conveyor->crew < SMALL_CREW && stage_any(conveyor)))
        relax();
}

/* Returns whether the holder is away. */
static bool stand_in(struct ofl_conveyor *conveyor)
{
    if (!conveyor->away)
        return false;
    conveyor->standing_in = true;
    conveyor->space->device->enter();
    while (conveyor->away)
        turn(conveyor->space);
    conveyor->space->device->leave();
    conveyor->standing_in = false;
    return true;
}

static void serve(struct ofl_conveyor *conveyor, bool is_deputy)
{
    conveyor->crew++;
    for (double busy_at = ofl_now(); conveyor->working;) {
        if ((is_deputy && stand_in(conveyor)) || stage_any(conveyor))
            busy_at = ofl_now();
        else if (ofl_now() - busy_at < 10 * NAP_SECONDS)
            relax();
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * NAP_SECONDS)}, NULL);
    }
    conveyor->crew--;
}

static uint64_t parcels_queued(const struct ring *ring)
{
    return ring->entered + ring->waiting.count - ring->first_waiting;
}

static const struct parcel *parcel_number(const struct ring *ring, uint64_t number)
{
    return number < ring->entered
               ? &ring->buffers[number % BUFFERS].parcel
               : &ring->waiting.items[ring->first_waiting + number - ring->entered];
}

/* ---- The holder's side ---- */

void ofl_step_away(struct ofl_space *space)
{
    if (space->conveyor)
        space->conveyor->away = true;
}

void ofl_step_back(struct ofl_space *space)
{
    if (!space->conveyor)
        return;
    space->conveyor->away = false;
    while (space->conveyor->standing_in)
        relax();
    turn(space);
}

void ofl_convey(struct ofl_space *space, enum ofl_direction direction, struct ofl_span span,
                ofl_stager *stage)
{
    struct parcel parcel = {
        span, stage,
        ofl_last_conflict(space, span.range,
                          direction == OFL_TO_DEVICE ? OFL_WITH_ANY : OFL_WITH_WRITES)};
    size_t copies = 0;
    for (struct ofl_range *part = &parcel.span.range; part->lo < span.range.hi;
         part->lo = part->hi, copies++) {
        part->hi = ofl_min(span.range.hi, (part->lo | (PARCEL - 1)) + 1);
        OFL_PUSH(&space->conveyor->rings[direction].waiting, parcel);
    }
    ofl_record_copies(direction, copies, ofl_size(span.range), space->site);
}

/* The rate of the bus shows only if no kernel holds a parcel up. */
static bool is_unhindered(const struct ofl_space *space, const struct ring *ring)
{
    for (uint64_t number = ring->left; number < parcels_queued(ring); number++)
        if (parcel_number(ring, number)->after > space->order.settled)
            return false;
    return true;
}

/* Counts a parcel that is half-way as half. */
static size_t bytes_moved(const struct ring *ring)
{
    size_t bytes = ring->bytes_left;
    for (uint64_t number = ring->left; number < ring->stepped; number++)
        bytes += ofl_size(parcel_number(ring, number)->span.range) / 2;
    return bytes;
}

static void turn_until(struct ofl_space *space, enum ofl_direction direction,
                       const uint64_t *counter, uint64_t goal)
{
    struct ring *ring = &space->conveyor->rings[direction];
    turn(space);
    bool telling = is_unhindered(space, ring);
    size_t bytes_before = bytes_moved(ring);
    uint64_t first = ring->stepped;
    double start = ofl_now();
    while (*counter < goal && ring->stepped == first)
        turn(space);
    if (telling && direction == OFL_TO_DEVICE && first < goal)
        ofl_note_latency(ofl_now() - start);
    while (*counter < goal)
        turn(space);
    if (telling && bytes_moved(ring) - bytes_before >= PARCEL)
        ofl_note_transfer(direction, bytes_moved(ring) - bytes_before, ofl_now() - start);
}

void ofl_send_off(struct ofl_space *space)
{
    if (!space->conveyor)
        return;
    struct ring *ring = &space->conveyor->rings[OFL_TO_DEVICE];
    if (ring->sent_off == parcels_queued(ring))
        return;
    ring->sent_off = parcels_queued(ring);
    turn_until(space, OFL_TO_DEVICE, &ring->stepped, ring->sent_off);
    space->device->follow(space->compute_stream,
                          ring->buffers[(ring->stepped - 1) % BUFFERS].crossed);
}

void ofl_await_arrival(struct ofl_space *space, struct ofl_range range)
{
    if (!space->conveyor)
        return;
    struct ring *ring = &space->conveyor->rings[OFL_TO_HOST];
    uint64_t goal = parcels_queued(ring);
    while (goal > ring->left &&
           ofl_is_empty(ofl_intersect(parcel_number(ring, goal - 1)->span.range, range)))
        goal--;
    if (goal > ring->left)
        turn_until(space, OFL_TO_HOST, &ring->left, goal);
}

static bool equip(const struct ofl_device *device, struct ofl_conveyor *conveyor)
{
    for (struct ring *ring = conveyor->rings; ring < conveyor->rings + 2; ring++) {
        char *bytes = ring->buffers[0].bytes;
        if (!bytes && !(bytes = device->pin(BUFFERS * PARCEL, NULL)))
            return false;
        for (struct buffer *buffer = ring->buffers; buffer < ring->buffers + BUFFERS; buffer++) {
            buffer->bytes = bytes + (buffer - ring->buffers) * PARCEL;
            if (!buffer->crossed && !(buffer->crossed = device->create_event()))
                return false;
        }
    }
    return true;
}

void ofl_open_conveyor(const struct ofl_device *device)
{
    OFL_HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    device->enter();
    if (!conveyors[0].space)
        equip(device, &conveyors[0]);
    device->leave();
    pthread_mutex_unlock(&lock);
}

static struct ofl_conveyor *take_conveyor(struct ofl_space *space)
{
    struct ofl_conveyor *conveyor = conveyors;
    pthread_mutex_lock(&lock);
    while (conveyor->space)
        if (++conveyor == conveyors + CONVEYORS) {
            pthread_cond_wait(&given_back, &lock);
            conveyor = conveyors;
        }
    conveyor->space = space;
    pthread_mutex_unlock(&lock);
    return conveyor;
}

/* Its last uploads may still be crossing.  The next holder waits for their buffers. */
static void give_back(struct ofl_conveyor *conveyor)
{
    conveyor->rings[OFL_TO_DEVICE].followed = conveyor->rings[OFL_TO_HOST].followed = 0;
    pthread_mutex_lock(&lock);
    conveyor->space = NULL;
    pthread_cond_signal(&given_back);
    pthread_mutex_unlock(&lock);
}

static void take_part(void *job, int worker)
{
    struct ofl_conveyor *conveyor = job;
    if (worker) {
        serve(conveyor, worker == 1);
        return;
    }
    conveyor->task(conveyor->argument);
    ofl_send_off(conveyor->space);
    ofl_await_arrival(conveyor->space, OFL_EVERYWHERE);
    conveyor->working = false;
}

void ofl_with_conveyor(struct ofl_space *space, size_t bytes, void (*task)(void *), void *argument)
{
    if (space->conveyor) {
        task(argument);
        return;
    }
    struct ofl_conveyor *conveyor = take_conveyor(space);
    if (equip(space->device, conveyor)) {
        conveyor->task = task;
        conveyor->argument = argument;
        conveyor->working = true;
        space->conveyor = conveyor;
        ofl_pool_run((int)ofl_min(LARGEST_CREW, ofl_divide_up(bytes, PIECE)), take_part, conveyor);
        space->conveyor = NULL;
    } else {
        task(argument);
    }
    give_back(conveyor);
}
