// Rewrites some reductions, as C's conversions and GCC's folding leave them, into their plain
// forms.
#ifndef OFFLOAD_CANONICALISE_H
#define OFFLOAD_CANONICALISE_H

#include "ir/ir.h"

namespace offload {

// Returns whether anything changed.
bool canonicalise_reductions(Function &function, const Loop *loop);

} // namespace offload

#endif
