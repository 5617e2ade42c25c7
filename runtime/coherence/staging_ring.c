/* A span is cut into parcels, each of which crosses the bus in one copy.  A parcel takes a buffer,
 * goes through two steps, and gives the buffer back:
 *
 *               first step           second step
 *   upload      the thread team stages it   it crosses
 *   download    it crosses           the thread team stages it
 *
 * The thread team takes a parcel in pieces, so that the first one is ready soon.
 */
#include "coherence/staging_ring.h"

#include <time.h>

#include "base/pool.h"
#include "base/signals.h"
#include "base/threads.h"
#include "base/trace.h"
#include "coherence/sparse.h"

#define PARCEL (4 * OFL_MIB) /* large enough to hide the cost of starting a copy */

/* The thread team sleeps in naps of this length once it has been idle for ten of them. */
#define NAP_SECONDS 100e-6

enum {
    PIECES = PARCEL / OFL_PIECE,
    BUFFERS = 8,  /* in each direction */
    STAGINGS = 2, /* 128 MiB in all; further threads wait their turn */
    LARGEST_TEAM = 32,
    SMALL_TEAM = 6, /* with fewer, the holder stages too, though the rings stand still meanwhile */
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
    uintptr_t on_device;
    int counts[PIECES]; /* of an upload, from ofl_compress */
    ofl_event crossed;
    size_t crossing;   /* bytes */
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
    uint64_t compressed; /* one more than the number of the last parcel that was */
    double traced_until;
    _Alignas(64) _Atomic uint64_t offered; /* pieces, for the thread team */
    _Alignas(64) _Atomic uint64_t taken;
};

struct ofl_staging_ring {
    struct ring rings[2];    /* by direction */
    struct ofl_space *space; /* null while nobody holds it; `lock` guards that */
    atomic_int team;
    atomic_bool working, away;
    atomic_bool standing_in; /* the deputy may be turning the rings */
    void (*task)(void *);
    void *argument;
};

static struct ofl_staging_ring stagings[STAGINGS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;

/* ---- The thread team ---- */

static bool stage_piece(struct ofl_staging_ring *staging, struct ring *ring)
{
    uint64_t number = ring->taken;
    do {
        if (number >= ring->offered)
            return false;
    } while (!atomic_compare_exchange_weak(&ring->taken, &number, number + 1));

    struct buffer *buffer = &ring->buffers[number / PIECES % BUFFERS];
    struct ofl_span piece = buffer->parcel.span;
    uintptr_t start = (piece.range.lo & ~(PARCEL - 1)) + number % PIECES * OFL_PIECE;
    piece.range = ofl_intersect(piece.range, (struct ofl_range){start, start + OFL_PIECE});
    if (!ofl_is_empty(piece.range)) {
        double began = ofl_now();
        char *bytes = buffer->bytes + piece.range.lo % PARCEL;
        buffer->parcel.stage(staging->space, piece, bytes);
        if (ring == &staging->rings[OFL_TO_DEVICE])
            buffer->counts[number % PIECES] = ofl_compress(staging->space, piece.range, bytes);
        ofl_note_staging(ofl_size(piece.range), ofl_now() - began);
    }
    buffer->unstaged--;
    return true;
}

/* Uploads come first, since kernels wait for them. */
static bool stage_any(struct ofl_staging_ring *staging)
{
    return stage_piece(staging, &staging->rings[OFL_TO_DEVICE]) ||
           stage_piece(staging, &staging->rings[OFL_TO_HOST]);
}

bool ofl_help_staging(void)
{
    ofl_pool_safepoint(false);
    for (int k = 0; k < STAGINGS; k++)
        if (stage_any(&stagings[k]))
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
    struct ring *ring = &space->staging->rings[direction];
    ofl_stream stream = direction == OFL_TO_DEVICE ? space->upload_stream : space->download_stream;
    struct ofl_range range = buffer->parcel.span.range;
    char *bytes = buffer->bytes + range.lo % PARCEL;
    if (buffer->parcel.after > ofl_max(ring->followed, space->order.settled)) {
        ring->followed = buffer->parcel.after;
        device->follow(stream, ofl_fence_at(space, ring->followed));
    }
    if (direction == OFL_TO_DEVICE) {
        buffer->crossing = ofl_upload_staged(
            space, stream,
            (struct ofl_staged){range, bytes, buffer->on_device + range.lo % PARCEL,
                                buffer->counts + range.lo % PARCEL / OFL_PIECE});
        if (buffer->crossing < ofl_size(range))
            ring->compressed = ring->stepped + 1;
    } else {
        device->download(stream, bytes, ofl_mirror(space, range.lo), ofl_size(range));
        ofl_record_copies(direction, 1, buffer->crossing = ofl_size(range), space->site);
    }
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
    ofl_trace(track, space->site, start, ring->traced_until, buffer->crossing);
}

/* Moves each parcel on whose step has ended.  Returns whether any moved. */
static bool turn_ring(struct ofl_space *space, enum ofl_direction direction)
{
    struct ring *ring = &space->staging->rings[direction];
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
    struct ofl_staging_ring *staging = space->staging;
    bool moved = turn_ring(space, OFL_TO_DEVICE);
    moved |= turn_ring(space, OFL_TO_HOST);
    if (!moved && !(staging->team < SMALL_TEAM && stage_any(staging)))
        relax();
}

/* Returns whether the holder is away. */
static bool stand_in(struct ofl_staging_ring *staging)
{
    if (!staging->away)
        return false;
    staging->standing_in = true;
    staging->space->device->enter();
    while (staging->away)
        turn(staging->space);
    staging->space->device->leave();
    staging->standing_in = false;
    return true;
}

static void serve(struct ofl_staging_ring *staging, bool is_deputy)
{
    staging->team++;
    for (double busy_at = ofl_now(); staging->working;) {
        if ((is_deputy && stand_in(staging)) || stage_any(staging))
            busy_at = ofl_now();
        else if (ofl_now() - busy_at < 10 * NAP_SECONDS)
            relax();
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * NAP_SECONDS)}, NULL);
    }
    staging->team--;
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
    if (space->staging)
        space->staging->away = true;
}

void ofl_step_back(struct ofl_space *space)
{
    if (!space->staging)
        return;
    space->staging->away = false;
    while (space->staging->standing_in)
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
    for (struct ofl_range *part = &parcel.span.range; part->lo < span.range.hi;
         part->lo = part->hi) {
        part->hi = ofl_min(span.range.hi, (part->lo | (PARCEL - 1)) + 1);
        OFL_PUSH(&space->staging->rings[direction].waiting, parcel);
    }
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
    struct ring *ring = &space->staging->rings[direction];
    turn(space);
    bool telling = is_unhindered(space, ring);
    size_t bytes_before = bytes_moved(ring);
    uint64_t first = ring->stepped, oldest = ring->left;
    double start = ofl_now();
    while (*counter < goal && ring->stepped == first)
        turn(space);
    if (telling && direction == OFL_TO_DEVICE && first < goal)
        ofl_note_latency(ofl_now() - start);
    while (*counter < goal)
        turn(space);
    if (telling && ring->compressed <= oldest && bytes_moved(ring) - bytes_before >= PARCEL)
        ofl_note_transfer(direction, bytes_moved(ring) - bytes_before, ofl_now() - start);
}

void ofl_send_off(struct ofl_space *space)
{
    if (!space->staging)
        return;
    struct ring *ring = &space->staging->rings[OFL_TO_DEVICE];
    if (ring->sent_off == parcels_queued(ring))
        return;
    ring->sent_off = parcels_queued(ring);
    turn_until(space, OFL_TO_DEVICE, &ring->stepped, ring->sent_off);
    space->device->follow(space->compute_stream,
                          ring->buffers[(ring->stepped - 1) % BUFFERS].crossed);
}

void ofl_await_arrival(struct ofl_space *space, struct ofl_range range)
{
    if (!space->staging)
        return;
    struct ring *ring = &space->staging->rings[OFL_TO_HOST];
    uint64_t goal = parcels_queued(ring);
    while (goal > ring->left &&
           ofl_is_empty(ofl_intersect(parcel_number(ring, goal - 1)->span.range, range)))
        goal--;
    if (goal > ring->left)
        turn_until(space, OFL_TO_HOST, &ring->left, goal);
}

static bool equip(const struct ofl_device *device, struct ofl_staging_ring *staging)
{
    for (struct ring *ring = staging->rings; ring < staging->rings + 2; ring++) {
        char *bytes = ring->buffers[0].bytes;
        if (!bytes && !(bytes = device->pin(BUFFERS * PARCEL, &ring->buffers[0].on_device)))
            return false;
        for (struct buffer *buffer = ring->buffers; buffer < ring->buffers + BUFFERS; buffer++) {
            buffer->bytes = bytes + (buffer - ring->buffers) * PARCEL;
            buffer->on_device = ring->buffers[0].on_device + (buffer - ring->buffers) * PARCEL;
            if (!buffer->crossed && !(buffer->crossed = device->create_event()))
                return false;
        }
    }
    return true;
}

void ofl_open_staging_ring(const struct ofl_device *device)
{
    OFL_HOLD_SIGNALS;
    pthread_mutex_lock(&lock);
    device->enter();
    if (!stagings[0].space)
        equip(device, &stagings[0]);
    device->leave();
    pthread_mutex_unlock(&lock);
}

static struct ofl_staging_ring *take_rings(struct ofl_space *space)
{
    struct ofl_staging_ring *staging = stagings;
    pthread_mutex_lock(&lock);
    while (staging->space)
        if (++staging == stagings + STAGINGS) {
            pthread_cond_wait(&given_back, &lock);
            staging = stagings;
        }
    staging->space = space;
    pthread_mutex_unlock(&lock);
    return staging;
}

/* Its last uploads may still be crossing.  The next holder waits for their buffers. */
static void give_back(struct ofl_staging_ring *staging)
{
    staging->rings[OFL_TO_DEVICE].followed = staging->rings[OFL_TO_HOST].followed = 0;
    pthread_mutex_lock(&lock);
    staging->space = NULL;
    pthread_cond_signal(&given_back);
    pthread_mutex_unlock(&lock);
}

static void take_part(void *job, int worker)
{
    struct ofl_staging_ring *staging = job;
    if (worker) {
        serve(staging, worker == 1);
        return;
    }
    staging->task(staging->argument);
    ofl_send_off(staging->space);
    ofl_await_arrival(staging->space, OFL_EVERYWHERE);
    staging->working = false;
}

void ofl_with_staging_ring(struct ofl_space *space, size_t bytes, void (*task)(void *),
                           void *argument)
{
    if (space->staging) {
        task(argument);
        return;
    }
    struct ofl_staging_ring *staging = take_rings(space);
    if (equip(space->device, staging)) {
        staging->task = task;
        staging->argument = argument;
        staging->working = true;
        space->staging = staging;
        ofl_pool_run((int)ofl_min(LARGEST_TEAM, ofl_divide_up(bytes, OFL_PIECE)), take_part,
                     staging);
        space->staging = NULL;
    } else {
        task(argument);
    }
    give_back(staging);
}
