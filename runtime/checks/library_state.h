/* Keeps offload_v2_library equal to the C library's own state. */
#ifndef OFL_LIBRARY_STATE_H
#define OFL_LIBRARY_STATE_H

#include "exec/run.h"

/* For a run that reads it.  False, after telling the user, if it cannot serve this thread. */
bool ofl_update_library_state(const struct ofl_run *run);

#endif
