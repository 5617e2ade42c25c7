// Roughly how many operations a loop makes.
#ifndef OFFLOAD_WORK_H
#define OFFLOAD_WORK_H

#include "analysis/scalar_evolution.h"

namespace offload {

// In one iteration: without the loops inside it, and with them.
int64_t own_operations(const Loop *loop);
Poly work_of_iteration(ScalarEvolution &evolution, const Loop *loop);

// The same as a number, with a guess for the trips that are not constant.  Only values that pass
// the test count.
double typical_work(ScalarEvolution &evolution, const Loop *loop,
                    const std::function<bool(const Value *)> &counts);

} // namespace offload

#endif
