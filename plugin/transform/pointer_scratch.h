// Private copies of scratch space that lies behind a pointer.
#ifndef OFFLOAD_POINTER_SCRATCH_H
#define OFFLOAD_POINTER_SCRATCH_H

#include "analysis/nest.h"

namespace offload {

void privatize_pointer_scratch(Nest &nest);

// Whether the launch may refuse a found loop, because its copies are too large or too few.
bool may_outgrow_scratch(const Nest &nest);

} // namespace offload

#endif
