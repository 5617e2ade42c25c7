/* What a region, a host loop or a single access does to memory. */
#ifndef OFL_USE_H
#define OFL_USE_H

#include "base/range.h"

enum ofl_use_flags {
    OFL_USE_READ = 1,
    OFL_USE_WRITE = 2,
    OFL_USE_EXACT = 4,      /* every byte of every run is written */
    OFL_USE_LOOSE = 8,      /* the range holds bytes that are not the region's to touch */
    OFL_USE_POINTERS = 16,  /* what is written may be a pointer */
    OFL_USE_TRANSIENT = 32, /* must leave the device when the region ends */
    OFL_USE_UNLIKELY = 64,  /* the edge of a neighbouring object, which moves just in case */
    OFL_USE_DOUBTFUL = 128  /* a stale pointer may have led here, so it may be protected, or gone */
};

/* What a piece of work does to one range.  With a period, it touches only the first `run` bytes of
 * each period. */
struct ofl_use {
    struct ofl_range range;
    unsigned flags;
    size_t run, period;
};

typedef OFL_ARRAY(struct ofl_use) ofl_uses;

static inline size_t ofl_run_count(const struct ofl_use *use)
{
    return use->period ? (ofl_size(use->range) - use->run) / use->period + 1 : 1;
}

/* Without the gaps between runs. */
static inline size_t ofl_bytes_used(const struct ofl_use *use)
{
    return use->period ? ofl_run_count(use) * use->run : ofl_size(use->range);
}

#endif
