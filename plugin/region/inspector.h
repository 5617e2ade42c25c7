// Slices a nest down to its addresses.
#ifndef OFFLOAD_INSPECTOR_H
#define OFFLOAD_INSPECTOR_H

#include "region/region.h"

namespace offload {

// Each has no slice if the addresses cannot be had without running the loop.
Inspector make_inspector(const Nest &nest, const Legality &legality);
Inspector make_census(const Nest &nest, const Legality &legality);

} // namespace offload

#endif
