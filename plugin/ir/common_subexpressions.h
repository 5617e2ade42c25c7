// Values that are computed twice.
#ifndef OFFLOAD_COMMON_SUBEXPRESSIONS_H
#define OFFLOAD_COMMON_SUBEXPRESSIONS_H

#include "ir/ir.h"

namespace offload {

// Whether two values are computed in the same way from the same things, as seen from `place`.
// `in_one_expression`: C leaves open whether its calls come before or after their loads.
bool are_equivalent(const Function &function, Value *a, Value *b, const Block *place,
                    bool in_one_expression = false);

// Uses an earlier phi or call in place of one that is sure to equal it.  Returns whether anything
// changed.
bool merge_common_subexpressions(Function &function);

} // namespace offload

#endif
