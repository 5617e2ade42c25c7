// Shows that a dependence is certain, by finding two iterations that touch the same byte.
#ifndef OFFLOAD_WITNESS_H
#define OFFLOAD_WITNESS_H

#include "analysis/accesses.h"

namespace offload {

// Whether `read` certainly touches what `write` does in another iteration, whatever the sizes are.
bool certainly_meet(ScalarEvolution &evolution, const Access &write, const Access &read);

} // namespace offload

#endif
