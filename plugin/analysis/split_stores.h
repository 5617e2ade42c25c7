// Stores that are no updates as a whole, but whose pieces may be.
#ifndef OFFLOAD_SPLIT_STORES_H
#define OFFLOAD_SPLIT_STORES_H

#include "ir/ir.h"

namespace offload {

// Gives each part of a complex number, or each arm of a choice, a store of its own, and leaves out
// those that change nothing.  Returns whether it did; the function must then be simplified.
//
//     z[k] += x                          =>   re(z[k]) += x
//     d[k] = c ? fmax(d[k], x) : d[k]    =>   if (c) d[k] = fmax(d[k], x)
bool split_store(Function &function, Value *store);

} // namespace offload

#endif
