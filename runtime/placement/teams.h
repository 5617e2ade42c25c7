/* Whether an OpenMP construct is better off with its own team than with regions. */
#ifndef OFL_TEAMS_H
#define OFL_TEAMS_H

#include "exec/run.h"

/* The regions are those that would replace the team.  If they do not, the team is timed. */
bool ofl_leaves_to_team(struct offload_region *const *regions, int count);

/* One of those regions has run. */
void ofl_note_run_for_team(const struct ofl_run *run);

/* A team that this thread opened has ended. */
void ofl_note_end_of_team(void);

#endif
