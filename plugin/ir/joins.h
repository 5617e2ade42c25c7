// Gives a choice within an arm of another its own phi, which newer GCCs merge into the outer one's.
#ifndef OFFLOAD_JOINS_H
#define OFFLOAD_JOINS_H

#include "ir/ir.h"

namespace offload {

void separate_joins(Function &function);

} // namespace offload

#endif
