// Private copies of scratch space that lies behind a pointer.
#ifndef OFFLOAD_POINTER_SCRATCH_H
#define OFFLOAD_POINTER_SCRATCH_H

#include "analysis/nest.h"

namespace offload {

void privatize_pointer_scratch(Nest &nest);

// Whether the launch may refuse the nest because such a copy would be too large.
bool may_outgrow_scratch(const Nest &nest);

} // namespace offload

#endif
