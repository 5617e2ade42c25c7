/* errno, as the math functions of kernels set it.
 *
 * A launch does not wait for that.  It takes the program's errno and leaves 0, which no library
 * function stores.  Guards settle the matter before the program uses errno, and before code without
 * guards runs.  If errno is no longer 0 by then, a later call has set it. */
#ifndef OFL_ERRORS_H
#define OFL_ERRORS_H

#include <stdbool.h>
#include <stdint.h>

struct ofl_space;

struct ofl_errors {
    uint64_t runs; /* that may have had an error, since errno was last settled */
    int taken;     /* the program's errno before the first of them */
    int *place;    /* where a run keeps the program's errno, or null */
};

/* Keys are as in offload_scratch.errors, and 0 is none.  The first gives one for CPU threads. */
uint64_t ofl_error_key(uint64_t iteration, int error);
int ofl_error_of(uint64_t key);

/* Before a run whose kernels may have errors.  Returns offload_launch.errors.  If the run may be
 * undone, those of earlier runs are kept apart from its own. */
uint64_t ofl_defer_errno(struct ofl_space *space, int *program_errno, bool may_be_undone);

/* Waits for the kernels, and returns the last error since this was last called. */
uint64_t ofl_take_error(struct ofl_space *space);

void ofl_settle_errno(struct ofl_space *space);

#endif
