// Complex numbers in memory that change part by part.
#ifndef OFFLOAD_PARTS_H
#define OFFLOAD_PARTS_H

#include "ir/ir.h"

namespace offload {

// In `z[k] += x` with a real x, GCC stores the whole of z[k], which is no update.  If the store is
// of that kind, this gives each part that changes a load and a store of its own, and returns true.
// The function must then be simplified.
bool split_into_parts(Function &function, Value *store);

} // namespace offload

#endif
