// Stores that only update memory, as `h[k] += w` does, and so can be made atomic.
#ifndef OFFLOAD_UPDATES_H
#define OFFLOAD_UPDATES_H

#include "ir/ir.h"

namespace offload {

// *address = *address op operand, computed in the operand's type.
struct Update {
    Value *store, *load;
    Value *operand;
    offload_combiner combiner;
    bool negated;           // the operand is subtracted
    bool is_clean = false;  // nothing between the load and the store can change the place
    bool takes_nan = false; // a minimum or maximum that stores when its test is unordered
};

// By store.
using Updates = std::map<const Value *, Update>;

Updates find_updates(Function &function);

// Whether the iteration shows signs of changing the place between the two.  The store then undoes
// that change, which an update would not.  Updates at other addresses are no such sign.
bool is_disturbed(Value *load, const Value *store, const Updates &updates);

// Whether this load or store is part of an update.
bool belongs_to_update(const Updates &updates, const Value *access);

} // namespace offload

#endif
