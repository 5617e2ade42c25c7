// Chooses what runs in place of a loop: the loop as one region, or restructured.
#ifndef OFFLOAD_LAUNCH_PLAN_H
#define OFFLOAD_LAUNCH_PLAN_H

#include "region/region.h"

namespace offload {

// Fails with the reason why the loop, as written, stays sequential.
Expected<Launch> plan_loop(const LoopRequest &request);

// For a loop that holds OpenMP's.  It has no pieces unless they all stay parallel within it.
Launch plan_around_worksharing(LoopRequest request);

// glue_kernel.cc.  For a loop that is no region.  It has no pieces unless a GPU can give the host's
// bits, and the host need not wait for that.
Launch plan_glue_kernel(LoopRequest request);

// fusion.cc.  Gives it a launch, if one loop can do what its members do with less traffic.
bool plan_fusion(Fusion &fusion);

// Whether runs will often leave the loop as written, since it is too short for threads or fails a
// check.  The loops inside it are then worth regions of their own.
bool may_yield(const Launch &launch);

} // namespace offload

#endif
