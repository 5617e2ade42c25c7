/* Quick looks at whether a host loop needs no action.  They do not enter the space, and may answer
 * false where a closer look would not. */
#ifndef OFL_CLEAR_LOOP_H
#define OFL_CLEAR_LOOP_H

#include "coherence/space.h"

bool ofl_loop_is_clear(struct ofl_space *space, const struct offload_loop *loop,
                       const uint64_t *kernel_args);

/* For a loop that may touch any of the allocation around the address. */
bool ofl_allocation_is_clear(struct ofl_space *space, uintptr_t base, bool write);

#endif
