/* Has the pool's threads work through a large range of memory. */
#ifndef OFL_PARTS_H
#define OFL_PARTS_H

#include "base/range.h"

typedef void ofl_part_task(struct ofl_range part, void *argument);

/* Calls `task` once for each part, of at most `size` bytes, and waits. */
void ofl_for_parts(struct ofl_range range, size_t size, ofl_part_task *task, void *argument);

#endif
