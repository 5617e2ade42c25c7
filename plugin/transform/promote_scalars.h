// Scalars in memory that a region keeps in registers.
#ifndef OFFLOAD_CELLS_H
#define OFFLOAD_CELLS_H

#include "analysis/nest.h"

namespace offload {

// Makes a cell of what each store writes, if it can be one and `is_wanted`.
Outcome promote_some_cells(Nest &nest, const std::function<bool(const Access &)> &is_wanted);

} // namespace offload

#endif
