/* The choice between CPU threads and the loop as written, as a function of numbers alone.  Times
 * are seconds, and work is in operations. */
#ifndef OFL_CONTEST_H
#define OFL_CONTEST_H

#include "exec/history.h"

/* What stands in for times that have not been measured. */
struct ofl_prospects {
    double hope;     /* the least that the loop may well take as written */
    double fear;     /* what threads may take if they can be slower than that, or else 0 */
    bool may_wait;   /* it is so short that threads can be tried later */
    bool keeps_team; /* OpenMP's, once a first run has shown that it is short */
};

/* Counts a run. */
bool ofl_chooses_written(struct ofl_contest *contest, double work, struct ofl_prospects prospects);

/* Whether the run that was counted last goes the way that seems slower, in order to be timed. */
static inline bool ofl_is_on_trial(const struct ofl_contest *contest)
{
    return contest->trial_runs;
}

/* 0 if it is not known. */
double ofl_written_seconds(const struct ofl_contest *contest, double work);

void ofl_note_taken(struct ofl_contest *contest, double work, double seconds);

/* The lap holds `tail` seconds of other code; or that is not known, if it is negative. */
void ofl_note_written(struct ofl_contest *contest, double work, double lap, double tail);

/* Checks took `wasted`, and the loop then ran as written within `rest`. */
void ofl_note_refused(struct ofl_contest *contest, double wasted, double rest);

#endif
