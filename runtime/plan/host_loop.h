/* The guard that stands for all the accesses of a host loop. */
#ifndef OFL_HOST_LOOP_H
#define OFL_HOST_LOOP_H

#include "coherence/space.h"

/* Makes the host ready for the whole loop.  Returns false if that would move much more than the
 * loop is likely to touch, and it has a copy that guards each access. */
bool ofl_prepare_loop(struct ofl_space *space, const struct offload_loop *loop,
                      const uint64_t *slots);

#endif
