/* The guard that stands for all the accesses of a host loop. */
#ifndef OFL_HOST_LOOP_H
#define OFL_HOST_LOOP_H

#include "coherence/space.h"

/* Makes the host ready for the whole loop, or does its work on the device.  It stays unprepared if
 * that would move much more than it is likely to touch, and it has a copy that guards each access.
 */
enum offload_preparation ofl_prepare_loop(struct ofl_space *space, const struct offload_loop *loop,
                                          const uint64_t *kernel_args);

#endif
