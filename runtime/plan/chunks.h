/* Cuts iterations into chunks, so that one uploads while another computes and a third downloads.
 * These functions are pure. */
#ifndef OFL_CHUNKS_H
#define OFL_CHUNKS_H

#include <stdint.h>

#include "base/settings.h"

enum { OFL_MAX_CHUNKS = 64 };

struct ofl_workload {
    uint64_t iterations;
    uint64_t alignment; /* every chunk but the last is a multiple of it */
    uint64_t wave;      /* iterations that fill the GPU: fewer take no less time */
    /* Seconds for all the iterations in one piece.  What every chunk needs is left out: it goes
     * first under any plan. */
    double upload, compute, download;
    double latency; /* seconds that a transfer takes to get going */
};

struct ofl_chunks {
    int count;
    uint64_t ends[OFL_MAX_CHUNKS]; /* rising; the last is the number of iterations */
};

/* The plan of the given kind that should end soonest.  Equal and proportional plans have two chunks
 * or more if the alignment allows. */
struct ofl_chunks ofl_plan_chunks(const struct ofl_workload *load, enum ofl_chunking kind);

/* What the sizes of chunks are multiples of: a wave if there are several, so that none is wasted.
 */
uint64_t ofl_chunk_unit(const struct ofl_workload *load);

/* The seconds that the plan should take. */
double ofl_predict_seconds(const struct ofl_workload *load, const struct ofl_chunks *chunks);

/* The time that a launch of some of the iterations takes, as a fraction of the time for all. */
double ofl_compute_fraction(uint64_t some, uint64_t all, uint64_t wave);

#endif
