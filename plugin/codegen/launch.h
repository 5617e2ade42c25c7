// Rewrites the host's function around its regions.
#ifndef OFFLOAD_LAUNCH_EMIT_H
#define OFFLOAD_LAUNCH_EMIT_H

#include "codegen/descriptor.h"
#include "support/edit.h"

namespace offload {

// Returns the edit that puts the launch before its loop.  Planning needs dominators.  Given the
// address of a struct offload_openmp, the launch happens only outside a team.
std::function<void()> plan_launch(const Launch &launch, Descriptors &descriptors, tree openmp);

// Before its members' launches.
void add_fused_launch(Fusion &fusion, Descriptors &descriptors);

// Has a marked loop that only the host can run tell the runtime of its iterations.
void count_iterations(GccLoop *loop, tree descriptor);

// Before any launch is in place: has the future cross calls.
void hand_over(const Future &future);

// Once all are.
void remove_glue(const Future &future);
void remove_markers();

} // namespace offload

#endif
