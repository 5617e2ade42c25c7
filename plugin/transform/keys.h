// Searches that keep only a position, such as `if (x[i] < x[at]) at = i;`.
#ifndef OFFLOAD_KEYS_H
#define OFFLOAD_KEYS_H

#include "analysis/nest.h"

namespace offload {

// Turns one of them into a minimum or maximum with a payload, and returns whether it did.  The
// `settled` variables are left alone.
bool add_missing_key(Nest &nest, const vector<Value *> &settled);

} // namespace offload

#endif
