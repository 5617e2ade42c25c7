// Reads that a transformation makes earlier than the loop does, or where it makes none.
#ifndef OFFLOAD_READ_AHEAD_H
#define OFFLOAD_READ_AHEAD_H

#include "analysis/nest.h"

namespace offload {

// An input that stands for what the load, at a fixed address, finds before the loop.
Value *read_before_loop(Nest &nest, Access load);

// Has the launch check that every iteration could make the access, which has a constant stride.
void require_readable(Nest &nest, Access access);

} // namespace offload

#endif
