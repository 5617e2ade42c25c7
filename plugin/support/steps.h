// Host arithmetic that the device can do instead, as struct offload_step has it.
#ifndef OFFLOAD_STEPS_H
#define OFFLOAD_STEPS_H

#include "offload_launch.h"
#include "support/support.h"

namespace offload {

// Whether the current function may have any.  Without optimisation a debugger must find each
// variable where the source sets it, and the device knows only one way to round.
bool allows_steps();

// The types that steps work in.
bool is_single_or_double(tree type);

// Whether the host may round a product and a sum as one.
bool may_contract(tree type);

bool is_root(const gimple *statement);

// What the statement does to the value; OFFLOAD_NO_STEP if that is nothing that a step can do.
offload_step_kind kind_of_step(const gassign *statement, tree value);

// The first word of a step.
tree step_header(offload_step_kind kind, tree result);

} // namespace offload

#endif
