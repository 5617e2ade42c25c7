// Scalars in memory that a region keeps in registers.
#ifndef OFFLOAD_PROMOTE_SCALARS_H
#define OFFLOAD_PROMOTE_SCALARS_H

#include "analysis/nest.h"

namespace offload {

// Makes a promoted scalar of what each store writes, if it can be one and `is_wanted`.
MaybeDiagnostic promote_some_scalars(Nest &nest,
                                     const std::function<bool(const Access &)> &is_wanted);

} // namespace offload

#endif
