/* Reserves windows of device addresses, and backs them on demand.  Memory stays mapped when its
 * data dies, since allocators reuse addresses. */
#include "coherence/backing.h"

#include <stdio.h>
#include <unistd.h>

#include "base/report.h"
#include "base/settings.h"
#include "base/threads.h"
#include "coherence/staging_ring.h"

#define WINDOW ((uintptr_t)64 << 30)
#define SHIFT_STEP (3 * WINDOW)
#define LARGEST_MAPPING (256 * OFL_MIB)

enum { SHIFTS = 96 }; /* keeps every mirror below the addresses of executables */

/* Stacks and mappings lie within 17 windows.  The first shifts are this many steps apart, so that a
 * thread's mirror of them meets no other's.  Later ones fill the gaps. */
enum { SPREAD = 6 };

/* This fraction of the device is left for code, for kernels' stacks and for libraries. */
enum { RESERVED_PART = 32 };

/* Under a small limit a mapping is at most this fraction of it, so that eviction has a choice. */
enum { FEWEST_MAPPINGS = 4 };

/* Device addresses count against `ulimit -v`.  Under that, a window is reserved in such pieces. */
#define FRUGAL_PIECE (64 * OFL_MIB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next three */
static struct ofl_map windows;                           /* the value tells whose each is */
static struct ofl_map reserved_pieces;
static int shifts_tried;
static _Atomic size_t bytes_in_use;

static struct ofl_range window_of(const struct ofl_space *space, uintptr_t host)
{
    uintptr_t start = ofl_mirror(space, host) & ~(WINDOW - 1);
    return (struct ofl_range){start, start + WINDOW};
}

/* A mapping must lie within one reservation, so this stays as it was at the first call. */
static uintptr_t piece_size(void)
{
    static _Atomic uintptr_t size;
    uintptr_t none = 0;
    if (!size)
        atomic_compare_exchange_strong(&size, &none,
                                       ofl_address_limit() == SIZE_MAX ? WINDOW : FRUGAL_PIECE);
    return size;
}

static unsigned number_of(const struct ofl_space *space)
{
    return space->shift / SHIFT_STEP + 1;
}

/* A space's number, or 0.  The caller holds the lock. */
static unsigned owner_of(struct ofl_range window)
{
    struct ofl_span part;
    ofl_map_take(&windows, &window, &part);
    return part.value;
}

/* The caller holds the lock. */
static bool reserve_piece(const struct ofl_space *space, uintptr_t host)
{
    uintptr_t start = ofl_mirror(space, host) & ~(piece_size() - 1);
    struct ofl_range piece = {start, start + piece_size()};
    if (!ofl_map_any(&reserved_pieces, piece, 1) && !space->device->reserve(piece))
        return false;
    ofl_map_set(&reserved_pieces, piece, 1);
    return true;
}

/* Claims the window that mirrors the address, and reserves the piece of it that does. */
static bool reserve_mirror(const struct ofl_space *space, uintptr_t host)
{
    struct ofl_range window = window_of(space, host);
    pthread_mutex_lock(&lock);
    unsigned owner = owner_of(window);
    bool is_taken = owner && owner != number_of(space);
    bool owned = !is_taken && reserve_piece(space, host);
    if (owned)
        ofl_map_set(&windows, window, number_of(space));
    else if (is_taken)
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "the device addresses at %#lx are another thread's", window.lo);
    pthread_mutex_unlock(&lock);
    return owned;
}

/* Moves on to the next shift at which nobody owns a landmark's window.  One that was reserved and
 * then given up could be in the way of the next shift, and so on to the last. */
static bool take_free_shift(struct ofl_space *space, const uintptr_t *landmarks, size_t count)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    while (!found && shifts_tried < SHIFTS) {
        int place = shifts_tried++ * SPREAD;
        space->shift = (place % SHIFTS + place / SHIFTS) * SHIFT_STEP;
        found = true;
        for (size_t k = 0; k < count; k++)
            found = found && !owner_of(window_of(space, landmarks[k]));
    }
    pthread_mutex_unlock(&lock);
    return found;
}

bool ofl_choose_shift(struct ofl_space *space)
{
    const uintptr_t landmarks[] = {(uintptr_t)&space, (uintptr_t)sbrk(0), (uintptr_t)&windows,
                                   (uintptr_t)stdout};
    size_t count = sizeof landmarks / sizeof *landmarks;
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "too many threads use the GPU at once: no device addresses are left");
    while (take_free_shift(space, landmarks, count)) {
        size_t reserved = 0;
        while (reserved < count && reserve_mirror(space, landmarks[reserved]))
            reserved++;
        if (reserved == count)
            return true;
    }
    return false;
}

static size_t limit_of(const struct ofl_device *device)
{
    return ofl_min(ofl_settings()->memory_limit, device->memory - device->memory / RESERVED_PART);
}

static bool check_limit(const struct ofl_device *device, size_t in_use)
{
    if (in_use <= limit_of(device))
        return true;
    snprintf(ofl_device_error, sizeof ofl_device_error, "%s %zu bytes",
             limit_of(device) == ofl_settings()->memory_limit ? "OFFLOAD_MEMORY_LIMIT is"
                                                              : "the GPU has room for",
             limit_of(device));
    return false;
}

bool ofl_is_within_limit(const struct ofl_space *space, size_t bytes)
{
    return check_limit(space->device, bytes_in_use - space->backed_bytes + bytes);
}

size_t ofl_capacity(const struct ofl_space *space)
{
    size_t limit = limit_of(space->device), available = space->device->available();
    available -= ofl_min(available / 2, space->device->memory / RESERVED_PART);
    return space->backed_bytes + ofl_min(limit - ofl_min(limit, bytes_in_use), available);
}

bool ofl_has_any_memory(struct ofl_space *space)
{
    if (bytes_in_use)
        return true;
    struct ofl_range granule = ofl_widen(ofl_range_at(&windows, 1), space->device->granule);
    if (!space->device->back(
            ofl_mirror_range(space, granule))) /* a landmark's, so it is reserved */
        return false;
    space->device->release(ofl_mirror_range(space, granule));
    return true;
}

/* Mapping and unmapping take the driver as long as many parcels take to cross. */
static bool map(struct ofl_space *space, struct ofl_range host)
{
    double start = space->ledger.is_open ? ofl_now() : 0;
    ofl_step_away(space);
    bool mapped = space->device->back(ofl_mirror_range(space, host));
    ofl_step_back(space);
    if (space->ledger.is_open && !space->has_evicted)
        ofl_write_off(&space->ledger, ofl_now() - start);
    return mapped;
}

static void unmap(struct ofl_space *space, struct ofl_range host)
{
    ofl_step_away(space);
    space->device->release(ofl_mirror_range(space, host));
    ofl_step_back(space);
}

static bool add_mapping(struct ofl_space *space, struct ofl_range host)
{
    size_t in_use = atomic_fetch_add(&bytes_in_use, ofl_size(host)) + ofl_size(host);
    if (!check_limit(space->device, in_use) || !reserve_mirror(space, host.lo) ||
        !map(space, host)) {
        bytes_in_use -= ofl_size(host);
        return false;
    }
    OFL_PUSH(&space->mappings, (struct ofl_mapping){host, space->use_clock});
    ofl_map_set(&space->backed, host, space->mappings.count);
    space->backed_bytes += ofl_size(host);
    ofl_record_device_bytes(in_use);
    return true;
}

bool ofl_back(struct ofl_space *space, struct ofl_range host)
{
    size_t granule = space->device->granule;
    size_t largest = ofl_min(LARGEST_MAPPING, limit_of(space->device) / FEWEST_MAPPINGS);
    largest = ofl_max(granule, largest - largest % granule);
    struct ofl_range rest = ofl_widen(host, granule);
    for (struct ofl_span part; ofl_map_take(&space->backed, &rest, &part);) {
        if (part.value)
            continue;
        uintptr_t piece_end = (part.range.lo | (piece_size() - 1)) + 1;
        rest.lo = part.range.hi =
            ofl_min(part.range.hi, ofl_min(part.range.lo + largest, piece_end));
        if (!add_mapping(space, part.range))
            return false;
    }
    return true;
}

bool ofl_use_backing(struct ofl_space *space, struct ofl_range host)
{
    bool covered = true;
    for (struct ofl_span part; ofl_map_take(&space->backed, &host, &part);) {
        if (part.value)
            space->mappings.items[part.value - 1].used_at = space->use_clock;
        else
            covered = false;
    }
    return covered;
}

void ofl_unback(struct ofl_space *space, struct ofl_range mapping)
{
    ofl_await_position(space, ofl_last_conflict(space, mapping, OFL_WITH_ANY));
    unmap(space, mapping);
    space->has_evicted = true;
    bytes_in_use -= ofl_size(mapping);
    space->backed_bytes -= ofl_size(mapping);

    struct ofl_span own;
    ofl_map_next(&space->backed, mapping.lo, &own);
    struct ofl_mapping last = space->mappings.items[--space->mappings.count];
    space->mappings.items[own.value - 1] = last;
    ofl_map_set(&space->backed, last.range, own.value);
    ofl_map_set(&space->backed, mapping, 0);
}

void ofl_release_backing(struct ofl_space *space)
{
    while (space->mappings.count)
        ofl_unback(space, space->mappings.items[0].range);
}
