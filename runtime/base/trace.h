/* The timeline of OFFLOAD_TRACE.  Any thread may add to it. */
#ifndef OFL_TRACE_H
#define OFL_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* A thread's own track shows its regions from start to return.  The others are shared. */
enum ofl_track {
    OFL_TRACK_UPLOADS,
    OFL_TRACK_KERNELS,
    OFL_TRACK_DOWNLOADS,
    OFL_TRACK_REGIONS,
    OFL_TRACK_CPU /* each thread that runs iterations has one */
};

bool ofl_is_tracing(void);

/* ofl_now, or 0 unless tracing. */
double ofl_trace_time(void);

/* `start` and `end` are in the seconds of ofl_now.  `amount` is bytes on the tracks of copies, and
 * else iterations.  Does nothing unless tracing. */
void ofl_trace(enum ofl_track track, const char *name, double start, double end, uint64_t amount);

#endif
