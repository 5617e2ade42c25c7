// Replaces a function's OpenACC constructs with plain C, whose loops are marked.
#ifndef OFFLOAD_OPENACC_H
#define OFFLOAD_OPENACC_H

#include "support/support.h"

namespace offload {

void rewrite_openacc(tree function);

} // namespace offload

#endif
