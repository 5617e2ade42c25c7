/* Runs a region on CPU threads. */
#ifndef OFL_CPU_H
#define OFL_CPU_H

#include "exec/run.h"

/* Operations in the smallest piece that repays handing it to another thread. */
#define OFL_GROUP_WORK 16384.0

/* Looks on from the calling thread as threads take iterations.  Returns true if they are to take no
 * more. */
struct ofl_progress_callback {
    bool (*stops)(struct ofl_progress_callback *on_progress, uint64_t taken, double seconds);
};

/* Makes the host ready for iterations [first, last), or with `may_stop`, for the first few. */
void ofl_bring_data_home(struct ofl_run *run, uint64_t first, uint64_t last, bool may_stop);

/* Then runs iterations from `first` on up to `workers` threads, and merges their results into the
 * totals.  Returns the first that it did not run: `last`, unless there is a progress callback. */
uint64_t ofl_run_on_cpu(struct ofl_run *run, uint64_t first, uint64_t last, int workers,
                        struct ofl_progress_callback *on_progress);

/* Both steps, with all useful threads. */
void ofl_finish_on_cpu(struct ofl_run *run, uint64_t first, uint64_t last);

/* The most threads that the whole run can keep busy. */
int ofl_useful_workers(const struct ofl_run *run);

/* What iterations [first, last) touch.  The caller frees the items. */
ofl_footprints ofl_footprints_of(struct ofl_run *run, uint64_t first, uint64_t last);

#endif
