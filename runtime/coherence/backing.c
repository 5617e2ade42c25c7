/* Reserves windows of device addresses, and backs them on demand.  Memory stays mapped when its
 * data dies, since allocators reuse addresses. */
#include "coherence/backing.h"

#include <stdio.h>
#include <unistd.h>

#include "base/report.h"
#include "base/settings.h"

#define WINDOW ((uintptr_t)64 << 30)
#define SHIFT_STEP (3 * WINDOW)
#define LARGEST_MAPPING (256 * OFL_MIB)

enum { SHIFTS = 96 }; /* keeps every mirror below the addresses of executables */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static struct ofl_map windows;                           /* the value tells whose each is */
static int shifts_tried;
static _Atomic size_t bytes_in_use;

static bool reserve_window(const struct ofl_space *space, uintptr_t host)
{
    uintptr_t start = ofl_mirror(space, host) & ~(WINDOW - 1);
    struct ofl_range window = {start, start + WINDOW}, rest = window;
    unsigned owner = space->shift / SHIFT_STEP + 1;
    struct ofl_span part;
    pthread_mutex_lock(&lock);
    ofl_map_take(&windows, &rest, &part);
    bool owned = part.value == owner || (!part.value && space->device->reserve(window));
    if (owned)
        ofl_map_set(&windows, window, owner);
    else if (part.value)
        snprintf(ofl_device_error, sizeof ofl_device_error,
                 "the device addresses at %#lx are another thread's", start);
    pthread_mutex_unlock(&lock);
    return owned;
}

bool ofl_choose_shift(struct ofl_space *space)
{
    const uintptr_t landmarks[] = {(uintptr_t)&space, (uintptr_t)sbrk(0), (uintptr_t)&windows,
                                   (uintptr_t)stdout};
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "too many threads use the GPU at once: no device addresses are left");
    for (;;) {
        pthread_mutex_lock(&lock);
        int number = shifts_tried < SHIFTS ? shifts_tried++ : -1;
        pthread_mutex_unlock(&lock);
        if (number < 0)
            return false;
        space->shift = number * SHIFT_STEP;
        bool found = true;
        for (size_t k = 0; k < sizeof landmarks / sizeof *landmarks; k++)
            found = found && reserve_window(space, landmarks[k]);
        if (found)
            return true;
    }
}

static bool add_mapping(struct ofl_space *space, struct ofl_range host)
{
    size_t in_use = bytes_in_use += ofl_size(host);
    if (in_use > ofl_settings()->memory_limit) {
        snprintf(ofl_device_error, sizeof ofl_device_error, "OFFLOAD_MEMORY_LIMIT is %zu bytes",
                 ofl_settings()->memory_limit);
    } else if (reserve_window(space, host.lo) &&
               space->device->back(ofl_mirror_range(space, host))) {
        ofl_map_set(&space->backed, host, 1);
        ofl_record_device_bytes(in_use);
        return true;
    }
    bytes_in_use -= ofl_size(host);
    return false;
}

bool ofl_back(struct ofl_space *space, struct ofl_range host)
{
    struct ofl_range rest = ofl_widen(host, space->device->granule);
    for (struct ofl_span part; ofl_map_take(&space->backed, &rest, &part);) {
        if (part.value)
            continue;
        rest.lo = part.range.hi =
            ofl_min(part.range.hi, (part.range.lo | (LARGEST_MAPPING - 1)) + 1);
        if (!add_mapping(space, part.range))
            return false;
    }
    return true;
}

void ofl_release_backing(struct ofl_space *space)
{
    space->device->await_stream(space->compute_stream);
    for (struct ofl_span span = {0}; ofl_map_next(&space->backed, span.range.hi, &span);) {
        space->device->release(ofl_mirror_range(space, span.range));
        bytes_in_use -= ofl_size(span.range);
    }
    ofl_map_clear(&space->backed);
}
