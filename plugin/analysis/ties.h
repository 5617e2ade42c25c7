// Minima and maxima whose ties are broken by further keys.
#ifndef OFFLOAD_TIES_H
#define OFFLOAD_TIES_H

#include "analysis/carried.h"

namespace offload {

// The variables that go with this header phi: the keys in order, and then the payloads.  None if
// they are not chosen in that way.
vector<Carried> match_tie_breaks(const Function &function, Value *phi);

} // namespace offload

#endif
