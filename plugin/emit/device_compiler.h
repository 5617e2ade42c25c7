// Compiles device source.  The build links one of nvrtc.cc and no_toolkit.cc.
#ifndef OFFLOAD_DEVICE_COMPILER_H
#define OFFLOAD_DEVICE_COMPILER_H

#include "support.h"

namespace offload {

struct DeviceCode {
    string ptx;                   // empty without the CUDA Toolkit
    std::map<int, string> cubins; // by architecture
};

DeviceCode compile_device_source(const string &source, bool relocatable);

} // namespace offload

#endif
