/* Predicts whether the host will fetch what a region writes, from whether it did before. */
#ifndef OFL_DEMAND_H
#define OFL_DEMAND_H

#include "base/range.h"

enum { OFL_WATCHES = 32 };

/* What became of the bytes that one access of a region wrote in its latest run. */
struct ofl_watch {
    const void *access;
    uint64_t run;
    struct ofl_range range; /* empty once something else has written there */
    size_t written, fetched;
    int streak; /* earlier runs in a row whose output was fetched */
};

/* Empty when zeroed. */
struct ofl_demand {
    struct ofl_watch watches[OFL_WATCHES];
    unsigned turn;
};

struct ofl_output {
    const void *access;
    uint64_t run; /* the same for all parts of one run */
    struct ofl_range range;
    bool hinted; /* the compiler saw the host read it next */
};

/* Starts to watch the output.  Returns whether to download it without being asked. */
bool ofl_expect_fetch(struct ofl_demand *demand, struct ofl_output output);

/* The range is being downloaded. */
void ofl_note_fetch(struct ofl_demand *demand, struct ofl_range range);

#endif
