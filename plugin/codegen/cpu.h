// The back end for CPU threads.
#ifndef OFFLOAD_CPU_H
#define OFFLOAD_CPU_H

#include "codegen/interface.h"

namespace offload {

// Adds to the file an offload_cpu_function for the version, and returns its declaration.
tree emit_cpu_function(Interface &interface, const LoopVersion &version);

// As struct offload_scan has it.
tree emit_cpu_probe(Interface &interface, const Scan &scan);

} // namespace offload

#endif
