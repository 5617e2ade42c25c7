/* Decides where a run happens, and has it happen there. */
#ifndef OFL_PLACE_H
#define OFL_PLACE_H

#include "exec/run.h"

/* Runs all iterations, and merges their results into the totals.  It may enter the run's space.
 * The run may be declined or undone. */
void ofl_place_and_run(struct ofl_run *run);

/* Whether the checks are cheap enough to make.  Those that follow pointers may cost more than the
 * loop; that matters only to the automatic choice, while the GPU is not in use. */
bool ofl_affords_checks(struct ofl_run *run, struct offload_checks checks);

/* Whether a setting or a clause says where the run goes, whatever that costs. */
bool ofl_is_demanded(const struct ofl_run *run);

/* Whether the GPU beats a CPU that takes so long.  If so, the run's space is entered. */
bool ofl_prefers_gpu(struct ofl_run *run, double cpu_seconds);

/* The same for one that needs no tracking, against the loop as written, which has been timed. */
bool ofl_beats_timed_loop(struct ofl_run *run, double seconds);

/* The same against the loop as written, for a speculative run.  If not, the user knows why. */
bool ofl_gains_by_speculation(struct ofl_run *run);

/* Whether this thread's data has lost by staying on the GPU, too lately to try again. */
bool ofl_is_gpu_barred(void);

/* Whether CPU threads run it as fast as an OpenMP team, which checks nothing and shares no updates.
 */
bool ofl_matches_team(const struct offload_region *region);

/* Whether an OpenMP team should wait for the run, after which all its data comes back. */
bool ofl_outruns_team(struct ofl_run *run);

#endif
