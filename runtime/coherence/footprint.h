/* What a region, a host loop or a single access does to memory. */
#ifndef OFL_COHERENCE_FOOTPRINT_H
#define OFL_COHERENCE_FOOTPRINT_H

#include "base/range.h"

enum ofl_footprint_flags {
    OFL_FOOTPRINT_READ = 1,
    OFL_FOOTPRINT_WRITE = 2,
    OFL_FOOTPRINT_EXACT = 4,      /* every byte of every run is written */
    OFL_FOOTPRINT_LOOSE = 8,      /* the range holds bytes that are not the region's to touch */
    OFL_FOOTPRINT_POINTERS = 16,  /* what is written may be a pointer */
    OFL_FOOTPRINT_TRANSIENT = 32, /* must leave the device when the region ends */
    OFL_FOOTPRINT_UNLIKELY = 64,  /* the edge of a neighbouring object, which moves just in case */
    OFL_FOOTPRINT_DOUBTFUL =
        128 /* a stale pointer may have led here, so it may be protected, or gone */
};

/* What a piece of work does to one range.  With a period, it touches only the first `run` bytes of
 * each period. */
struct ofl_footprint {
    struct ofl_range range;
    unsigned flags;
    size_t run, period;
};

typedef OFL_ARRAY(struct ofl_footprint) ofl_footprints;

static inline size_t ofl_run_count(const struct ofl_footprint *footprint)
{
    return footprint->period ? (ofl_size(footprint->range) - footprint->run) / footprint->period + 1
                             : 1;
}

/* Without the gaps between runs. */
static inline size_t ofl_bytes_used(const struct ofl_footprint *footprint)
{
    return footprint->period ? ofl_run_count(footprint) * footprint->run
                             : ofl_size(footprint->range);
}

#endif
