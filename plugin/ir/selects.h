// Simplifies what C++'s library leaves of std::max, of operator<=> and of their like.
#ifndef OFFLOAD_SELECTS_H
#define OFFLOAD_SELECTS_H

#include "ir/ir.h"

namespace offload {

// Returns whether it changed anything.
bool simplify_selects(Function &function);

} // namespace offload

#endif
