// Functions that were blocked for vector units: each lane can be a GPU thread.
#ifndef OFFLOAD_LANES_H
#define OFFLOAD_LANES_H

#include "analysis/callees.h"

namespace offload {

// How many lanes it has, or 0.  They are independent if what it writes through one parameter is
// apart from all else that it touches.
int count_lanes(Callee &callee);

// Makes a fresh callee into a copy that runs only the lane that an extra, last parameter gives.
void keep_one_lane(Callee &copy, const Callee &callee, int parameter_count);

} // namespace offload

#endif
