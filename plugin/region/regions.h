// The pass that turns loops into regions.
#ifndef OFFLOAD_REGIONS_H
#define OFFLOAD_REGIONS_H

#include "region/region.h"

namespace offload {

void compile_regions();

// For -fplugin-arg-offload-report: why the loop is parallel, and how it runs.
void report_launch(const Launch &launch);

} // namespace offload

#endif
