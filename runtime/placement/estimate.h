/* What a run should cost on each side, from its history and from where its data is. */
#ifndef OFL_ESTIMATE_H
#define OFL_ESTIMATE_H

#include "exec/run.h"
#include "placement/contest.h"
#include "placement/decide.h"

#define OFL_LAUNCH_SECONDS 5e-6
#define OFL_POINTER_SECONDS 300e-9 /* to follow one */

struct ofl_history *ofl_history_of(const struct ofl_run *run);

/* All but `host`. */
struct ofl_costs ofl_estimate(struct ofl_run *run);

/* Its `cpu` alone: the seconds that threads or the loop as written take, whichever is faster. */
double ofl_estimate_host(const struct ofl_run *run);

/* Its `kernel` alone. */
double ofl_estimate_kernel(const struct ofl_run *run);

/* The lesser of `seconds` and what the loop has been found to take as written. */
double ofl_or_as_written(const struct ofl_run *run, double seconds);

/* The seconds that one CPU thread should take. */
double ofl_estimate_sequential(const struct ofl_run *run);

struct ofl_prospects ofl_prospects_of(const struct ofl_run *run);

/* The CPU threads that should finish the run soonest. */
int ofl_choose_workers(const struct ofl_run *run);

/* That many threads took `seconds` for some of the run's iterations. */
void ofl_note_cpu_time(const struct ofl_run *run, int workers, uint64_t iterations, double seconds);

/* A run on the GPU held up the calling thread for `seconds`, though its data was there. */
void ofl_note_launch_time(const struct ofl_run *run, double seconds);

#endif
