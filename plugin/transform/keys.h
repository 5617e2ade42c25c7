// Searches that keep only a position, such as `if (x[i] < x[at]) at = i;`.
#ifndef OFFLOAD_KEYS_H
#define OFFLOAD_KEYS_H

#include "region/region.h"

namespace offload {

// Turns one of them into a minimum or maximum with a payload, and returns whether it did.  The
// region must then be analysed again.  The `settled` variables are left alone.
bool add_missing_key(Region &region, const vector<Value *> &settled);

} // namespace offload

#endif
