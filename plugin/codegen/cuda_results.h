// Prints how a kernel of whole points starts its results, and hands them over.
#ifndef OFFLOAD_CUDA_RESULTS_H
#define OFFLOAD_CUDA_RESULTS_H

#include "codegen/cuda_region.h"

namespace offload {

// Statements for before the points, for the end of an iteration, and for after the points.
string start_results(DeviceSource &source, Interface &interface, const LoopVersion &version);
string deliver_scans(DeviceSource &source, Interface &interface, const LoopVersion &version);
string finish_results(DeviceSource &source, Interface &interface, const LoopVersion &version);

} // namespace offload

#endif
