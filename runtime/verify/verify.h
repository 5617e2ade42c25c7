/* OFFLOAD_VERIFY: compares a run with the loop as it was written.  verify.c says how. */
#ifndef OFL_VERIFY_H
#define OFL_VERIFY_H

#include "exec/run.h"

struct ofl_verification;

/* To be called when the run's kernel arguments and totals are ready, and nothing has run yet.
 * Returns null in a child process, which must run the loop as written and then call
 * ofl_ran_as_written. */
struct ofl_verification *ofl_begin_verification(struct ofl_run *run);

/* To be called when the run has delivered its results, or has been undone.  Stops the program at a
 * difference. */
void ofl_end_verification(struct ofl_verification *verification, bool is_done);

/* Ends the process, if it is such a child and these are its run's kernel arguments. */
void ofl_ran_as_written(const uint64_t *kernel_args);

#endif
