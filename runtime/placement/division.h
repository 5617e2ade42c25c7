/* Where a run may be cut, for the GPU to take the first part and a thread team the second. */
#ifndef OFL_DIVISION_H
#define OFL_DIVISION_H

#include "exec/team.h"

/* What iterations [first, last) write, but for the arrays of which the thread team updates copies:
 * those are combined when both sides are done.  The caller frees the items. */
ofl_footprints ofl_direct_writes(struct ofl_run *run, const struct ofl_team *team, uint64_t first,
                                 uint64_t last);

bool ofl_writes_lie_apart(struct ofl_run *run, const struct ofl_team *team, uint64_t cut);

/* Whether half of the iterations touch about half of the data. */
bool ofl_data_divides(struct ofl_run *run);

#endif
