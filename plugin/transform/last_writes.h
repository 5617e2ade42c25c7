// For a private copy of which iterations write different parts.
#ifndef OFFLOAD_LAST_WRITES_H
#define OFFLOAD_LAST_WRITES_H

#include "analysis/usage.h"

namespace offload {

// The type of the elements in which the loop's writes can be tracked, or null if they cannot.
tree tracked_element(const Usage &usage, int64_t size);

// `origin` is the address of what the copy stands for.
void keep_last_writes(Nest &nest, const Usage &usage, Value *copy, Value *origin, tree element);

} // namespace offload

#endif
