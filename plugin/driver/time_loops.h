// Finds the host's loops that run between regions, step after step.
#ifndef OFFLOAD_TIME_LOOPS_H
#define OFFLOAD_TIME_LOOPS_H

#include "region/region.h"

namespace offload {

using LoopsByFunction = vector<std::pair<tree, vector<GccLoop *>>>;

// The launches are all of the file's.
LoopsByFunction find_loops_between(const vector<const Launch *> &launches);

} // namespace offload

#endif
