// Checks as it runs that an iteration reads of its private copy only what it has written.
#ifndef OFFLOAD_STAMPS_H
#define OFFLOAD_STAMPS_H

#include "analysis/usage.h"

namespace offload {

// The bytes that one stamp would stand for; or 0 if the accesses do not lend themselves to stamps.
int64_t stamped_unit(const Usage &usage, const vector<const Access *> &doubtful_reads,
                     int64_t size);

// `copy` has taken the object's place.  A doubtful read of an element with no stamp vetoes the run.
void add_stamps(Nest &nest, const Usage &usage, Value *copy,
                const vector<const Access *> &doubtful_reads);

} // namespace offload

#endif
