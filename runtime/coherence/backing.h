/* Device addresses and device memory behind a space's mirror. */
#ifndef OFL_BACKING_H
#define OFL_BACKING_H

#include "coherence/space.h"

/* Finds a shift at which the stack, the heap and the mappings can all be mirrored. */
bool ofl_choose_shift(struct ofl_space *space);

/* Puts memory behind the mirror of these host addresses.  False, with ofl_device_error set, if the
 * device or OFFLOAD_MEMORY_LIMIT has no room. */
bool ofl_back(struct ofl_space *space, struct ofl_range host);

/* Releases all of the space's memory.  It must hold no data. */
void ofl_release_backing(struct ofl_space *space);

#endif
