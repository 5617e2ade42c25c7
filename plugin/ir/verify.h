// Checks that a stage has left the IR well formed.
#ifndef OFFLOAD_VERIFY_H
#define OFFLOAD_VERIFY_H

#include "ir/ir.h"

namespace offload {

// What is wrong, or nothing: with the graph, the phis, dominance or the types.
std::optional<string> find_malformation(const Function &function);

} // namespace offload

#endif
