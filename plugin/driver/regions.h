// The pass that turns loops into regions.
#ifndef OFFLOAD_REGIONS_H
#define OFFLOAD_REGIONS_H

namespace offload {

void compile_regions();

} // namespace offload

#endif
