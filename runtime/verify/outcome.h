/* What one way of running a region left behind, and how two such outcomes compare. */
#ifndef OFL_OUTCOME_H
#define OFL_OUTCOME_H

#include "exec/run.h"

/* Memory that a run may write. */
struct ofl_watched {
    ofl_footprints
        footprints; /* in order, and apart; OFL_FOOTPRINT_LOOSE if one may hold others' bytes too */
    size_t bytes;
    bool alone; /* no other thread can write meanwhile */
};

struct ofl_outcome {
    bool finished;
    int signal;                             /* that ended it, if it did not finish */
    unsigned conflicts;                     /* of an audit: a bit for each site, */
    uint64_t iteration;                     /* and the one that met them */
    uint64_t totals[OFFLOAD_MAX_RESULTS];   /* as in a run */
    double magnitudes[OFFLOAD_MAX_RESULTS]; /* by word: of a sum's terms, added up; or 0 */
    unsigned char memory[];                 /* the watched bytes before, and then after */
};

/* Describes the first difference that rounding does not explain, as "a[3] is 1 in order, but 2".
 * Returns null if there is none.  The caller frees the text. */
char *ofl_find_difference(struct ofl_run *run, const struct ofl_watched *watched,
                          const struct ofl_outcome *in_order, const struct ofl_outcome *other);

#endif
