// How large a region or a device function may be.  The analyses, GCC's optimiser and NVRTC all take
// more than linear time, so past these limits a compilation would seem to hang.
#ifndef OFFLOAD_LIMITS_H
#define OFFLOAD_LIMITS_H

#include "analysis/nest.h"

namespace offload {

// Simplifies a function that has just been lifted, unless it is too large or too deep.
MaybeDiagnostic simplify_within_limits(Function &function, const string &subject,
                                       location_t location);

// A kernel's arguments must leave this many kernel arguments for what only makes it faster or
// safer.
enum { MAX_OPTIONAL_ARGS = 128 };
MaybeDiagnostic check_kernel_args(const Nest &nest);

} // namespace offload

#endif
