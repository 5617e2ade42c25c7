// Lets threads share an inner loop's minimum or maximum, although 0.0 and -0.0 tie in it.
#ifndef OFFLOAD_ZERO_TIES_H
#define OFFLOAD_ZERO_TIES_H

#include "analysis/nest.h"

namespace offload {

// Returns whether the function has changed.
bool settle_zero_ties(Nest &nest);

} // namespace offload

#endif
