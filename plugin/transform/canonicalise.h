// Rewrites some reductions, as C's conversions and GCC's folding leave them, into their plain
// forms.
#ifndef OFFLOAD_SPELLINGS_H
#define OFFLOAD_SPELLINGS_H

#include "ir/ir.h"

namespace offload {

// Returns whether anything changed.
bool respell_reductions(Function &function, const Loop *loop);

} // namespace offload

#endif
