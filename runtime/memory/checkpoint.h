/* A copy of some of the program's memory, to compare with or to go back to. */
#ifndef OFL_CHECKPOINT_H
#define OFL_CHECKPOINT_H

#include "base/range.h"

struct ofl_checkpoint {
    char *bytes;     /* those of the ranges, one after the other; null if there was no memory */
    bool may_vanish; /* stale pointers have led to the ranges, so they need not stay readable */
};

/* The caller frees the bytes, and passes the same ranges to the other functions. */
struct ofl_checkpoint ofl_take_checkpoint(const ofl_ranges *ranges, bool may_vanish);
bool ofl_matches_checkpoint(const ofl_ranges *ranges, struct ofl_checkpoint checkpoint);

/* Writes only the bytes that differ. */
void ofl_restore_checkpoint(const ofl_ranges *ranges, struct ofl_checkpoint checkpoint);

#endif
