/* errno, the exception flags and floating-point traps, which only the loop as written honours. */
#ifndef OFL_STATUS_H
#define OFL_STATUS_H

#include "exec/run.h"

/* Masks the program's traps for a run.  Returns what ofl_restore_float_state needs after it. */
unsigned ofl_set_traps_aside(void);

/* Whether the program would miss what the loop sets.  If so, it tells the user. */
bool ofl_needs_status(const struct ofl_run *run);

/* Whether the program may look at the exception flags that its host code is about to raise. */
bool ofl_are_flags_read(void);

#endif
