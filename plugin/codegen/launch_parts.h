// What the two forms of a launch are made of.
#ifndef OFFLOAD_LAUNCH_PARTS_H
#define OFFLOAD_LAUNCH_PARTS_H

#include "codegen/descriptor.h"
#include "support/edit.h"

namespace offload {

// ---- launch_call.cc ----

struct RuntimeCall {
    Builder done; // for when the run has happened
    Deliveries values;
    tree kernel_args;
};

// The last two are for a loop that resumes: see struct offload_split.
RuntimeCall call_runtime(Builder &builder, const Launch &launch, Descriptors &descriptors,
                         tree progress = NULL_TREE, tree replaced = NULL_TREE);

Builder if_true(Builder &builder, tree test);

// ---- launch_threshold.cc ----

Builder if_large_enough(Builder &builder, const Launch &launch);

// ---- launch_futures.cc ----

// Returns the edit, for after the launch, that has the loop as written wait and redo the glue.
std::function<void()> plan_waiting(const LoopRequest &request);

// Returns the address of the cell in which the run may leave it.
tree make_cell(Builder &builder, const Future &future);

// Before the exit gets a second edge.  The handle is 0 on all that it has.
void add_handle(const Future &future, edge exit);

// ---- launch_resumption.cc ----

void add_resuming_launch(const Launch &launch, Descriptors &descriptors, gimple *question,
                         tree replaced);

// ---- markers.cc ----

// The marker in the loop's body that asks whether the launch has declined, or null.
gimple *find_question(GccLoop *loop);

// Returns the variable that now answers the question, if there is one.  It starts as 0.
tree start_declining(Builder &builder, gimple *question);

} // namespace offload

#endif
