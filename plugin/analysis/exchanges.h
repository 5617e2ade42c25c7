// Updates that no single combiner expresses, as in `h[k] = (h[k] + x) % m`, `if (h[k] < 255)
// h[k]++` or an update of a bit-field.  One can be made atomic by storing only if the old value is
// still there, and else going back to the load.
#ifndef OFFLOAD_EXCHANGES_H
#define OFFLOAD_EXCHANGES_H

#include "analysis/updates.h"

namespace offload {

// Nothing that has an effect lies between the load and a store, and only the stores and tests take
// what is computed from the load.
struct Exchange {
    Value *load;
    vector<Value *> stores;
};

// It may reorder the values of one expression.
vector<Exchange> find_exchanges(Function &function, const Updates &updates);

} // namespace offload

#endif
