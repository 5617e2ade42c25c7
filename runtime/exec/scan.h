/* Scans on CPU threads. */
#ifndef OFL_SCAN_H
#define OFL_SCAN_H

#include "exec/run.h"

/* Iterations [first, last), in `count` groups. */
struct ofl_groups {
    uint64_t first, last, size, count;
};

/* Gives each group's partial results the values that the scans have where it starts. */
void ofl_start_scans(struct ofl_run *run, struct ofl_groups groups, int workers,
                     uint64_t *partials);

#endif
