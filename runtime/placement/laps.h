/* Times whole runs, checks included, against the loop as written.  All times are seconds. */
#ifndef OFL_LAPS_H
#define OFL_LAPS_H

#include "exec/run.h"

/* Whether the region's runs have been so short, and so often faster as written, that this one is
 * not worth a look. */
bool ofl_skips_run(struct offload_region *region);

/* The program has reached a loop.  Returns false if that should run as written.  For a loop that
 * was split, the run is its largest piece's.  It may enter the run's space. */
bool ofl_begin_lap(struct ofl_run *run);

/* The runtime is about to return to the program, and is in no space. */
void ofl_end_turn(bool is_taken);

/* An OpenMP team has ended.  It may have run the loop that was declined last. */
void ofl_end_team_turn(void);

#endif
