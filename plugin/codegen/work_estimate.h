// The test of a loop's size that the host makes inline.
#ifndef OFFLOAD_WORK_ESTIMATE_H
#define OFFLOAD_WORK_ESTIMATE_H

#include "analysis/nest.h"

namespace offload {

// Roughly the loop's operations, as an expression for the host to compute before it.
tree estimate_work(const Nest &nest);

} // namespace offload

#endif
