// Scalars that are declared outside a loop, and seem to carry a value from one iteration to the
// next only because some path through the body skips their assignment.
#ifndef OFFLOAD_EXPOSED_USES_H
#define OFFLOAD_EXPOSED_USES_H

#include "analysis/nest.h"

namespace offload {

// Whether no iteration uses what an earlier one left in the variable.  This may add to the region's
// conditions, or add a check to its code.
bool rule_out_exposed_uses(Nest &nest, const Carried &variable);

// Such a variable, as one of which only the last value matters.
Carried as_last_value(Nest &nest, Value *phi);

} // namespace offload

#endif
