/* Has the pool's threads work through a large range of memory. */
#ifndef OFL_PARTS_H
#define OFL_PARTS_H

#include "base/range.h"

typedef void ofl_part_task(struct ofl_range part, void *argument);

/* Calls `task` once for each part, of at most `size` bytes, and waits. */
void ofl_for_parts(struct ofl_range range, size_t size, ofl_part_task *task, void *argument);

/* The ranges' bytes, one after the other.  The caller frees them.  Null if there is no memory. */
char *ofl_save_ranges(const ofl_ranges *ranges);
bool ofl_ranges_hold(const ofl_ranges *ranges, const char *saved);

/* Writes only the bytes that differ. */
void ofl_restore_ranges(const ofl_ranges *ranges, const char *saved);

#endif
