/* How fast the bus and the kernels are, measured as the program runs. */
#ifndef OFL_RATES_H
#define OFL_RATES_H

#include "base/report.h"
#include "device/device.h"

enum { OFL_TIMERS = 64 };

/* A pair of events around a kernel. */
struct ofl_timer {
    ofl_event start, end;
    struct ofl_region_record *record;
    double work;
    uint64_t iterations;
};

/* A ring: timers [read, started) are on the compute stream. */
struct ofl_timers {
    struct ofl_timer items[OFL_TIMERS];
    unsigned started, read;
    ofl_event origin; /* for the trace: passed at `origin_time` on the host's clock */
    double origin_time;
};

struct ofl_space;

/* Bytes a second between pageable memory and the device, or 0 before the first large transfer. */
double ofl_bus_rate(enum ofl_direction direction);
double ofl_bus_seconds(enum ofl_direction direction, double bytes); /* a guess until then */
void ofl_note_transfer(enum ofl_direction direction, size_t bytes, double seconds);

/* Bytes a second that one thread copies to or from pinned buffers.  It starts as a guess. */
double ofl_staging_rate(void);
void ofl_note_staging(size_t bytes, double seconds);

/* The seconds from the start of a large upload until its first bytes are on the bus. */
double ofl_bus_latency(void);
void ofl_note_latency(double seconds);

/* Bracket a launch of `work` operations.  If starting fails, the launch goes untimed. */
bool ofl_start_timer(struct ofl_space *space);
void ofl_stop_timer(struct ofl_space *space, struct ofl_region_record *record, double work,
                    uint64_t iterations);

/* Adds the kernels that have ended to their regions' records.  It does not wait. */
void ofl_read_timers(struct ofl_space *space);

#endif
