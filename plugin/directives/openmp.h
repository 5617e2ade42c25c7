// Puts gates and serial copies around a function's OpenMP constructs.
#ifndef OFFLOAD_OPENMP_H
#define OFFLOAD_OPENMP_H

#include "support/support.h"

namespace offload {

void rewrite_openmp(tree function);

} // namespace offload

#endif
