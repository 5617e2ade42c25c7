/* Memory for tags and snapshots.  It has host addresses, so a space can put device memory behind it
 * as behind any data, within the same limit and subject to eviction.  Its host pages cost nothing
 * unless they are touched. */
#ifndef OFL_WORKSPACE_H
#define OFL_WORKSPACE_H

#include "base/range.h"

/* Empty if there is no memory.  What it holds is undefined. */
struct ofl_range ofl_take_workspace(size_t size);

/* The device must be done with it, and none of it resident.  An empty one is ignored. */
void ofl_return_workspace(struct ofl_range workspace);

#endif
