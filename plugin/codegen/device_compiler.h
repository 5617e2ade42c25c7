// Compiles device source.  The build links one of nvrtc.cc and no_toolkit.cc.
#ifndef OFFLOAD_DEVICE_COMPILER_H
#define OFFLOAD_DEVICE_COMPILER_H

#include "support/support.h"

namespace offload {

// A source with this line is faster if compiled for compute_90 than for an older architecture.
constexpr char TENSOR_CORES_MARK[] = "// This kernel uses tensor cores, where there are any.";

// Waits for a compilation, and returns its code.  To be called once.
using PendingCode = std::function<string()>;

// The PTX is a module for each of one or more architectures, oldest first, with form feeds between.
struct DeviceCode {
    PendingCode ptx;                   // null without the CUDA Toolkit
    std::map<int, PendingCode> cubins; // by architecture
};

// Starts each compilation on a thread of its own, beside the rest of GCC's work.
DeviceCode compile_device_source(const string &source, bool relocatable);

// For the argument `keep`, where the PTX was not compiled from the source but means the same.
void keep_device_code(const string &source, const string &ptx);

} // namespace offload

#endif
