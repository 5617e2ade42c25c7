// Expressions for the primitives that only compute, and for the types that the IR holds otherwise.
#ifndef OFFLOAD_CPU_PRIMITIVES_H
#define OFFLOAD_CPU_PRIMITIVES_H

#include "ir/ir.h"

namespace offload {

tree compute_primitive(const Value *call, const vector<tree> &args);

// Converts between a value of the IR and one of a type of C's, in either direction.
tree as_declared(tree type, tree value);

} // namespace offload

#endif
