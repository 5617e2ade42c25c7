/* Runs that may have to be undone.  Each is all of a region's iterations on one side. */
#ifndef OFL_ATTEMPT_H
#define OFL_ATTEMPT_H

#include "exec/run.h"

enum ofl_attempt {
    OFL_DONE,
    OFL_UNDONE,    /* the run's verdict or `has_faulted` says why */
    OFL_TO_REPEAT, /* with larger arenas; no function here returns it */
    OFL_NO_ROOM    /* for its data, stacks, output or checkpoint; nothing has changed */
};

/* Whether the run may have to be undone, or needs tags that only one side has. */
bool ofl_needs_attempt(struct ofl_run *run, enum offload_device side);

/* Whether the GPU could take the rest of a run that the CPU has begun, as waves allow. */
bool ofl_can_resume_on_gpu(struct ofl_run *run);

/* The space is entered.  With `clears_tags`, the run's tags start empty. */
enum ofl_attempt ofl_attempt_on_gpu(struct ofl_run *run, bool clears_tags);

enum ofl_attempt ofl_attempt_on_cpu(struct ofl_run *run);

/* Whether the results so far, or the iterations, ask for the loop as written. */
bool ofl_is_vetoed(const struct ofl_run *run);

#endif
