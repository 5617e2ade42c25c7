/* What a run prints.  It is kept until the run ends, and then written in the order of iterations.
 */
#ifndef OFL_OUTPUT_H
#define OFL_OUTPUT_H

#include "exec/run.h"

/* These bracket a run.  They do nothing unless the region can print. */
void ofl_open_output(struct ofl_run *run);
void ofl_discard_output(struct ofl_run *run); /* what it has printed so far */
void ofl_close_output(struct ofl_run *run);

/* Comes before the run's first launch.  False, with ofl_device_error set, if there is no memory. */
bool ofl_open_gpu_output(struct ofl_run *run);

/* For CPU threads; offload_v2_print describes the arguments. */
void ofl_print(struct ofl_printout *output, uint64_t iteration, const uint64_t *words);

#endif
