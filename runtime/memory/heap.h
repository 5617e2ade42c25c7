/* The live blocks of malloc and its relatives, whoever but the runtime called them. */
#ifndef OFL_HEAP_H
#define OFL_HEAP_H

#include "base/range.h"

bool ofl_heap_block(uintptr_t address, struct ofl_range *block);

/* Has pages of the runtime's count as a block for a while.  An empty range is ignored. */
void ofl_add_heap_block(struct ofl_range pages);
void ofl_drop_heap_block(struct ofl_range pages);

/* Whether the program's blocks are recorded at all. */
bool ofl_heap_is_tracked(void);

/* Whether every block around the address is known, so that one not found is not live. */
bool ofl_heap_is_tracked_at(uintptr_t address);

/* The space between the large blocks on either side of the address, or their own mappings. */
struct ofl_range ofl_heap_gap(uintptr_t address);

#endif
