// The pass that turns loops into regions.
#ifndef OFFLOAD_REGIONS_H
#define OFFLOAD_REGIONS_H

#include "region/region.h"

namespace offload {

void compile_regions();

} // namespace offload

#endif
