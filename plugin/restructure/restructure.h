// Whether a loop is worth a region, and the ways to help one that is not parallel as written.
#ifndef OFFLOAD_FOUND_H
#define OFFLOAD_FOUND_H

#include "region/region.h"

namespace offload {

// ---- worth.cc ----

// Roughly the operations in one iteration of the loop.
Poly work_of_iteration(Evolution &evolution, const Loop *loop);

// Roughly the loop's operations, as an expression for the host to compute before it.
tree estimate_work(Region &region);

// Why the loop could never gain from being a region.
Outcome check_worth(Region &region);

// If a few long iterations would leave most threads idle, the condition that there are enough.
std::optional<Poly> breadth_condition(Region &region);

// ---- slice.cc ----

// Lifting gives the same values the same ids every time, so a set of ids names part of a loop.
using Slice = std::set<int>;

// Whether all its loops are counted and have one exit, which slicing needs.
bool has_simple_loops(Region &region);

// The roots, what they are computed from, and the branches of the loops that hold any of those.
Slice slice_for(const Region &region, vector<Value *> roots);
void keep_only(Region &region, const Slice &slice);

// ---- restructure.cc and cuts.cc ----

// Lifts the loop afresh, applies the change, and runs the stages.  Null if one of them objects.
using Change = std::function<bool(Region &)>;
using RegionMaker = std::function<std::unique_ptr<Region>(const Change &)>;

// Whether checks made before the first of several pieces would still hold for the last.
bool can_be_in_pieces(Region &whole);

// Parallel loops that, one after the other, do what `whole` does; or none.  Adds the conditions for
// splitting it to `whole`, which has only been simplified.
vector<std::unique_ptr<Region>> restructure(Region &whole, const RegionMaker &make);

// The same, if one iteration writes what all of them read: those before it, it, and those after.
vector<std::unique_ptr<Region>> cut_range(Region &whole, const RegionMaker &make);

} // namespace offload

#endif
