// Finds the functions that a pointer may point to.
#ifndef OFFLOAD_TARGETS_H
#define OFFLOAD_TARGETS_H

#include "ir/ir.h"

namespace offload {

struct Targets {
    vector<tree> functions; // that can be called with the type
    bool is_open = false;   // there may be others; these are all whose address the file takes
};

// The pointer is an operand in the function `owner`.
Targets find_targets(tree pointer, tree owner, tree type);

} // namespace offload

#endif
