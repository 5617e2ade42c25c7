// The ways to make regions of a loop that is not parallel as written.
#ifndef OFFLOAD_RESTRUCTURE_H
#define OFFLOAD_RESTRUCTURE_H

#include "region/pipeline.h"

namespace offload {

// Whether checks made before the first of several pieces would still hold for the last.
bool can_be_in_pieces(const Nest &whole);

// Parallel loops that, one after the other, do what `whole` does; or none.  Adds the conditions for
// distributing it to `whole`, which has only been simplified.
Pieces distribute(Nest &whole);

// The same, if one iteration writes what all of them read: those before it, it, and those after.
Pieces split_index_set(const Nest &whole);

// ---- slice.cc ----

// Lifting gives the same values the same ids every time, so a set of ids names part of a loop.
using Slice = std::set<int>;

// Whether all its loops are counted and have one exit, which slicing needs.
bool has_simple_loops(const Nest &nest);

// The roots, what they are computed from, and the branches of the loops that hold any of those.
Slice slice_for(const Nest &nest, vector<Value *> roots);
void keep_only(Nest &nest, const Slice &slice);

} // namespace offload

#endif
