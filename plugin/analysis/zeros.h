// Where a minimum or maximum may have to choose between 0.0 and -0.0, which only the order decides.
#ifndef OFFLOAD_ZEROS_H
#define OFFLOAD_ZEROS_H

#include "analysis/carried.h"

namespace offload {

// Whether the value may be -0.0 once it is held in a real of this type.
bool may_be_negative_zero(const Value *value, tree type);

// Whether a minimum or maximum may be assigned -0.0, so that its trips must keep their order.
bool has_rival_zeros(const Carried &variable);

// Whether it may end with another zero if it starts afresh, and is then merged with its old value.
bool needs_start_for_zeros(const Carried &variable);

} // namespace offload

#endif
