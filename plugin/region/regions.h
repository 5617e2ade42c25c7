// The pass that turns loops into regions.
#ifndef OFFLOAD_REGIONS_H
#define OFFLOAD_REGIONS_H

#include "region/region.h"

namespace offload {

void compile_regions();

// For -fplugin-arg-offload-report: how the region runs.
void report_region(Region &region);

} // namespace offload

#endif
