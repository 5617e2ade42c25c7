// Functions whose arguments pick a slice of an array, as i does in `out[i * n + j]` for j below n.
// The masks are those of offload_mod_ref::slice.
#ifndef OFFLOAD_SLICES_H
#define OFFLOAD_SLICES_H

#include "analysis/dependence.h"

namespace offload {

// For all of a function's accesses through one parameter.  0 if they keep to no slice.
uint64_t find_slice(ScalarEvolution &evolution, const vector<Access> &accesses);

// The call's arguments that differ between any two iterations of the loop, and those that never do.
// 0 if none is of the first kind.  Adds what that assumes to the conditions.
uint64_t slices_offered(ScalarEvolution &evolution, const Loop *loop, Value *call,
                        Conditions &conditions);

inline bool is_steady(uint64_t slices, size_t argument)
{
    return argument < OFFLOAD_SLICE_PARAMETERS &&
           slices >> OFFLOAD_SLICE_PARAMETERS >> argument & 1;
}

} // namespace offload

#endif
