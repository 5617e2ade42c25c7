// Who reads a region's output first.
#ifndef OFFLOAD_READERS_H
#define OFFLOAD_READERS_H

#include "analysis/nest.h"

namespace offload {

// Whether host code works through the array that the access writes before any region runs again.
// It is a hint for the first run, and may be wrong either way.
bool host_reads_next(const Nest &nest, const Access &access);

} // namespace offload

#endif
