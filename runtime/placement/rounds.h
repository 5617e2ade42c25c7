/* Whether a whole time loop is faster with CPU threads or as written, as a function of numbers
 * alone.  Times are seconds. */
#ifndef OFL_ROUNDS_H
#define OFL_ROUNDS_H

#include <stdbool.h>

/* Empty when zeroed. */
struct ofl_rounds {
    const void *anchor; /* the loop whose runs mark the steps, or null */
    double anchor_work, last_seen, patience;
    unsigned steps, steps_per_round; /* the second is 0 until the first round has ended */
    double start, hoped;             /* of this round; and what threads should have saved in it */
    unsigned rounds, trials;         /* since the way last changed; and in all */
    double best, best_before;        /* of the last rounds, and of those before the trial */
    bool is_written, is_trial;       /* this round's way */
};

/* The program has reached a loop, with nothing on the device.  Returns whether that is to run as
 * written. */
bool ofl_all_run_as_written(struct ofl_rounds *rounds, const void *loop, double work, double now);

/* Threads have run it, and by its own measure have saved `saved`. */
void ofl_note_threads(struct ofl_rounds *rounds, const void *loop, double work, double saved,
                      double now);

#endif
