// Finds the reductions that need not come to the host.
#ifndef OFFLOAD_FUTURES_H
#define OFFLOAD_FUTURES_H

#include "region/region.h"

namespace offload {

// For the launches of the current function, whose dominators are known.  Those that use a future
// are planned again.
void find_futures(const vector<Launch *> &launches, std::deque<Future> &futures);

} // namespace offload

#endif
