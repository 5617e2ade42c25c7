// Brings the IR into the form that the analyses expect.
#ifndef OFFLOAD_SIMPLIFY_H
#define OFFLOAD_SIMPLIFY_H

#include "ir/ir.h"

namespace offload {

// Afterwards equal computations are one value, locals that can be registers are, empty branches
// are selects, and nothing is dead.  The graph is analysed afresh.
void simplify(Function &function);

// Turns the locals that are only loaded and stored at fixed offsets into values.  Those of a
// region do not carry over between its iterations, unless they are first stored in the entry block.
bool scalarize(Function &function);

} // namespace offload

#endif
