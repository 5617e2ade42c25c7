/* Tells from the host loop that is running how much work is still to come. */
#ifndef OFL_FORESIGHT_H
#define OFL_FORESIGHT_H

/* Of a loss that is still to come: the threshold for past ones is about this part of what the
 * driver costs. */
#define OFL_WEIGHT_AHEAD 0.5

/* `forgone` is what a GPU would have saved the process so far, in seconds.  Returns the losses to
 * weigh against starting the driver: once this thread's host loop has shown a rate, those ahead in
 * the loop take the place of those behind.  Losses have been counted at `weight`.  To be called
 * after each run. */
double ofl_foresee(double forgone, double weight);

/* What counts of a loss that is foretold from one `so_far`. */
double ofl_weigh_ahead(double so_far, double ahead);

#endif
