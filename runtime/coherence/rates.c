/* Measures the bus with the host's clock, and kernels with the device's. */
#include "coherence/rates.h"

#include "base/threads.h"
#include "base/trace.h"
#include "coherence/space.h"

/* A sample of this length replaces half of an estimate.  Shorter ones are mostly latency. */
#define TELLING_SECONDS 1e-3

/* The same for staging, of which each thread takes a sample every few dozen microseconds. */
#define TELLING_STAGING_SECONDS 20e-3
#define USUAL_STAGING_RATE 5e9

#define USUAL_BUS_RATE 25e9

static _Atomic double bus_rates[2], latency;
static _Alignas(64) _Atomic double staging_rate = USUAL_STAGING_RATE;

/* Threads may lose each other's samples, which does no harm. */
static void blend(_Atomic double *rate, double amount, double seconds, double telling)
{
    if (seconds <= 0)
        return;
    double old = *rate, weight = old > 0 ? seconds / (seconds + telling) : 1;
    *rate = old + weight * (amount / seconds - old);
}

double ofl_bus_rate(enum ofl_direction direction)
{
    return bus_rates[direction];
}

double ofl_bus_seconds(enum ofl_direction direction, double bytes)
{
    double rate = bus_rates[direction];
    return bytes / (rate > 0 ? rate : USUAL_BUS_RATE);
}

void ofl_note_transfer(enum ofl_direction direction, size_t bytes, double seconds)
{
    blend(&bus_rates[direction], (double)bytes, seconds, TELLING_SECONDS);
}

double ofl_staging_rate(void)
{
    return staging_rate;
}

void ofl_note_staging(size_t bytes, double seconds)
{
    blend(&staging_rate, (double)bytes, seconds, TELLING_STAGING_SECONDS);
}

double ofl_bus_latency(void)
{
    return latency;
}

/* A long sample is most often threads waking up, which a pipeline pays for only once. */
void ofl_note_latency(double seconds)
{
    double old = latency;
    latency = old == 0        ? seconds
              : seconds < old ? (old + seconds) / 2
                              : old + (seconds < 2 * old ? seconds - old : old) / 16;
}

static struct ofl_timer *timer_number(struct ofl_space *space, unsigned number)
{
    return &space->timers.items[number % OFL_TIMERS];
}

static bool set_origin(struct ofl_space *space)
{
    if (!(space->timers.origin = space->device->create_timed_event()))
        return false;
    space->device->record(space->timers.origin, space->compute_stream);
    space->device->await_event(space->timers.origin);
    space->timers.origin_time = ofl_now();
    return true;
}

static void trace_kernel(const struct ofl_space *space, const struct ofl_timer *timer,
                         double seconds)
{
    double start = space->timers.origin_time +
                   space->device->seconds_between(space->timers.origin, timer->start);
    ofl_trace(OFL_TRACK_KERNELS, timer->record->site, start, start + seconds, timer->iterations);
}

bool ofl_start_timer(struct ofl_space *space)
{
    const struct ofl_device *device = space->device;
    struct ofl_timer *timer = timer_number(space, space->timers.started);
    if (space->timers.started - space->timers.read == OFL_TIMERS) {
        device->await_event(timer->end);
        ofl_read_timers(space);
    }
    if ((ofl_is_tracing() && !space->timers.origin && !set_origin(space)) ||
        (!timer->start && !(timer->start = device->create_timed_event())) ||
        (!timer->end && !(timer->end = device->create_timed_event())))
        return false;
    device->record(timer->start, space->compute_stream);
    return true;
}

void ofl_stop_timer(struct ofl_space *space, struct ofl_region_record *record, double work,
                    uint64_t iterations)
{
    struct ofl_timer *timer = timer_number(space, space->timers.started++);
    timer->record = record;
    timer->work = work;
    timer->iterations = iterations;
    space->device->record(timer->end, space->compute_stream);
}

void ofl_read_timers(struct ofl_space *space)
{
    for (; space->timers.read != space->timers.started; space->timers.read++) {
        const struct ofl_timer *timer = timer_number(space, space->timers.read);
        if (!space->device->has_passed(timer->end))
            return;
        double seconds = space->device->seconds_between(timer->start, timer->end);
        timer->record->last_kernel_nanoseconds = (uint64_t)(1e9 * seconds);
        timer->record->kernel_nanoseconds += (uint64_t)(1e9 * seconds);
        if (space->timers.origin)
            trace_kernel(space, timer, seconds);
        if (timer->work > 0)
            blend(&timer->record->kernel_rate, timer->work, seconds, TELLING_SECONDS);
    }
}
