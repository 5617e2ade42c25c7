/* Gives the program the errno that a run's iterations set, on either side. */
#ifndef OFL_MATH_ERRORS_H
#define OFL_MATH_ERRORS_H

#include "exec/run.h"

/* Runs iterations on this thread. */
void ofl_iterate(struct ofl_run *run, const uint64_t *kernel_args, uint64_t first, uint64_t last,
                 uint64_t *partial);

/* Before each launch. */
void ofl_expect_gpu_errors(struct ofl_run *run);

/* Once it is done, or undone. */
void ofl_deliver_errors(struct ofl_run *run, bool is_done);

#endif
