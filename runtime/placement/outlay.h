/* When to start the driver.  Times are seconds. */
#ifndef OFL_OUTLAY_H
#define OFL_OUTLAY_H

#include "exec/run.h"

struct ofl_loss {
    double forgone; /* what a GPU would have saved; below 0, what it would have cost */
    double seconds; /* that the run has taken so far */
    bool repeats;   /* it is not the first */
};

/* Starts the driver if the losses so far, or those that they foretell, repay that. */
void ofl_count_loss(struct offload_region *region, struct ofl_loss loss);

/* The same for the loss in a run that is about to begin.  It is not kept. */
void ofl_expect_loss(struct offload_region *region, double loss);

/* The same for a run that has lost `so_far`, and will lose `ahead`. */
void ofl_expect_more_loss(struct offload_region *region, struct ofl_loss so_far, double ahead);

/* Lets the region spend that much on moving its data, once the driver is ready.  ofl_count_loss
 * includes it. */
void ofl_add_arrears(struct offload_region *region, double loss);

/* Has the region's kernel loaded with the driver, if that is ever started. */
void ofl_want_kernel(struct offload_region *region);

#endif
