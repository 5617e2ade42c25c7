/* What a range of a run's iterations touches, and what of that must cross the bus. */
#ifndef OFL_TRAFFIC_H
#define OFL_TRAFFIC_H

#include "exec/run.h"

struct ofl_iterations {
    uint64_t first, last; /* [first, last) */
};

struct ofl_traffic {
    size_t up;        /* bytes that the device lacks */
    size_t down;      /* bytes written that are wanted on the host */
    size_t scattered; /* bytes of ranges in which only some runs are written */
};

/* Replaces the footprints by those of the iterations, and sets the bounds in the run's kernel
 * arguments to match. */
void ofl_find_footprints(struct ofl_run *run, struct ofl_iterations iterations,
                         ofl_footprints *footprints);

/* Where the iterations write what the host is expected to fetch, merged.  It counts as the history
 * of those iterations, so call it once for them.  The caller frees the items. */
ofl_ranges ofl_find_wanted(struct ofl_run *run, struct ofl_iterations iterations);

/* Merged.  The caller frees the items. */
ofl_ranges ofl_written_by(const ofl_footprints *footprints);

struct ofl_traffic ofl_traffic_of(const struct ofl_space *space, const ofl_footprints *footprints,
                                  const ofl_ranges *wanted);

#endif
