// Roughly how many operations a loop makes.
#ifndef OFFLOAD_WORK_H
#define OFFLOAD_WORK_H

#include "analysis/scalar_evolution.h"

namespace offload {

// In one iteration: without the loops inside it, and with them.
int64_t own_operations(const Loop *loop);
Poly work_of_iteration(ScalarEvolution &evolution, const Loop *loop);

} // namespace offload

#endif
