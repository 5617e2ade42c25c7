/* Loads kernels as they are needed.  The caller has entered the device. */
#ifndef OFL_KERNELS_H
#define OFL_KERNELS_H

#include "exec/run.h"

/* For a region that has a state.  Null, with ofl_device_error set, if it cannot be loaded. */
const struct ofl_loaded *ofl_load_kernel(const struct ofl_device *device,
                                         const struct offload_region *region, int version);

/* Every image has the same one, so any region will do. */
ofl_kernel ofl_load_mover(const struct ofl_device *device, const struct offload_region *region);

#endif
