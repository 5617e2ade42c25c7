// Constant data whose address is needed long before its bytes are ready.
#ifndef OFFLOAD_LATE_DATA_H
#define OFFLOAD_LATE_DATA_H

#include "support/support.h"

namespace offload {

// Returns the address.  `bytes` is called once, at the latest when GCC has compiled everything.
tree emit_late_bytes(const std::function<string()> &bytes);

void register_late_data(const char *plugin);

} // namespace offload

#endif
