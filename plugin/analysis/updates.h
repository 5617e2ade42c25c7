// Stores that only update memory, as `h[k] += w` does, and so can be made atomic.
#ifndef OFFLOAD_UPDATES_H
#define OFFLOAD_UPDATES_H

#include "ir/ir.h"

namespace offload {

// *address = *address op operand, computed in the operand's type.  Nothing between the load and the
// store can change the place.
struct Update {
    Value *store, *load;
    Value *operand;
    offload_combiner combiner;
    bool negated;            // the operand is subtracted
    bool takes_nan = false;  // a minimum or maximum that stores when its test is unordered
    bool takes_ties = false; // or when the two are equal
};

// By store.
using Updates = std::map<const Value *, Update>;

Updates find_updates(Function &function);

// Whether this load or store is part of an update.
bool belongs_to_update(const Updates &updates, const Value *access);

} // namespace offload

#endif
