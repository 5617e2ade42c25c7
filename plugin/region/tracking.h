// Plans how a run finds out whether its iterations meet.
#ifndef OFFLOAD_TRACKING_H
#define OFFLOAD_TRACKING_H

#include "region/region.h"

namespace offload {

Tracking plan_tracking(const Nest &nest, const Legality &legality);

} // namespace offload

#endif
