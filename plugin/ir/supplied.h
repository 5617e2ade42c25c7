// Inputs that come from the runtime, and not from the host's code.  See struct offload_supplied.
#ifndef OFFLOAD_SUPPLIED_H
#define OFFLOAD_SUPPLIED_H

#include "ir/ir.h"

namespace offload {

Value *limit_input(Function &function);
Value *temporary_input(Function &function, int number);

// For such an input's node: the temporary's number, or OFFLOAD_NONE for the limit.
std::optional<int> supplied_as(tree node);

bool is_temporary(const Value *value);

} // namespace offload

#endif
