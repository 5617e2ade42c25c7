// Recognises the reduction that OpenMP programs write by hand.
#ifndef OFFLOAD_PARTIAL_SUMS_H
#define OFFLOAD_PARTIAL_SUMS_H

#include "support/support.h"

namespace offload {

// Whether a critical or atomic construct does nothing in a thread that has had no iterations.
// `code` is the parallel construct or the function's body that holds it.
bool only_adds_partial_sums(tree construct, tree code);

} // namespace offload

#endif
