/* Copies between strided memory and a contiguous buffer, from or to wherever the memory is current.
 * The caller has entered the space, and the device has no copy of the buffer. */
#ifndef OFL_PACKING_H
#define OFL_PACKING_H

#include "base/report.h"
#include "coherence/coherence.h"

/* With OFL_TO_HOST the buffer receives the runs of the footprints, one after another; with
 * OFL_TO_DEVICE they are overwritten from it.  Every use has a `run`; its flags do not matter. */
void ofl_copy_packed(struct ofl_space *space, enum ofl_direction direction,
                     const ofl_footprints *footprints, char *buffer);

#endif
