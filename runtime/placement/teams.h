/* Whether an OpenMP construct is better off with its own team than with regions. */
#ifndef OFL_TEAMS_H
#define OFL_TEAMS_H

#include "exec/run.h"
#include "offload_openmp_abi.h"

/* Either way, the construct is measured until it ends. */
bool ofl_leaves_to_team(struct offload_gate *gate);

/* Whether this thread is in one that runs without its team. */
bool ofl_is_construct_alone(void);

/* A region has run, and would have taken `seconds` on the host by its own measure.  Returns what
 * that is worth, if it is part of a construct whose team has been timed. */
double ofl_count_in_construct(const struct ofl_run *run, double seconds);

/* Whether the team that this thread opens may be asked to stop for a loop. */
bool ofl_may_stop_team(void);

/* This thread has come to a worksharing loop. */
void ofl_note_loop_of_team(void);

/* A team that this thread opened has ended. */
void ofl_note_end_of_team(void);

void ofl_note_end_of_construct(const struct offload_gate *gate);

#endif
