/* The process's readable mappings: the allocations of last resort. */
#ifndef OFL_MAPPINGS_H
#define OFL_MAPPINGS_H

#include "memory/allocations.h"

/* The first readable mapping that meets the range, whole. */
bool ofl_next_mapping(struct ofl_range range, struct ofl_allocation *mapping);

/* The first part of the range that no mapping lets the program read, or write.  It may be empty. */
struct ofl_range ofl_first_denied(struct ofl_range range, bool write);

/* Whether the process has a queue through which the kernel or a device writes its memory at any
 * time, as with io_uring. */
bool ofl_has_io_queue(void);

/* Mappings may have come or gone since this thread last asked. */
void ofl_mappings_changed(void);

#endif
