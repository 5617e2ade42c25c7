/* Whether to run a glue kernel or a fusion. */
#ifndef OFL_SHORTCUTS_H
#define OFL_SHORTCUTS_H

#include "exec/run.h"

/* A quick look, before the run is opened. */
bool ofl_may_take_shortcut(struct offload_region *region);

bool ofl_gains_by_shortcut(struct ofl_run *run);

#endif
