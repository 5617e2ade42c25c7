/* Runs a region on the CPU and the GPU at once.  The run's space is entered throughout. */
#ifndef OFL_HYBRID_H
#define OFL_HYBRID_H

#include "exec/run.h"
#include "placement/decide.h"

/* Runs all iterations and returns null, or runs none and returns the reason. */
const char *ofl_run_on_both(struct ofl_run *run, struct ofl_costs costs);

#endif
