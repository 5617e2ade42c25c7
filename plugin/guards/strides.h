// A quick test that a simple host loop is far from the device's data.
#ifndef OFFLOAD_STRIDES_H
#define OFFLOAD_STRIDES_H

#include "summary/summary.h"

namespace offload {

// An int expression that is 1 only if the loop needs no preparation.  Null unless each of a few
// accesses takes fixed strides from an address that is known before the loop, or indexes an array
// there by data.
tree test_of_strides(const Summary &summary, const KernelArguments &kernel_args);

} // namespace offload

#endif
