// What a loop that nobody marked must pass to become a region, and the ways to help it.
#ifndef OFFLOAD_FOUND_H
#define OFFLOAD_FOUND_H

#include "region/region.h"

namespace offload {

// ---- hazards.cc ----

// Whether it is output, a fault or an atomic operation.
bool shows_order(const Value *value);

// What the loop does that shows the order of its iterations, or is only safe in that order.
Outcome check_order_free(Region &region);

// What the variable lets its loop skip that may not be safe for a thread to run.
Outcome check_speculation(Region &region, const Carried &variable);

// Whether both belong to updates that give the same result in any order.
bool updates_commute(Region &region, const Access &write, const Access &other);

// Whether the value is computed from the loop's inputs by arithmetic alone.
bool is_from_inputs(const Value *value);

// ---- scratch.cc ----

// That each iteration writes what it reads of its private copies.
Outcome prove_private(Region &region);

// Adds the checks that no pointer or callee reaches the originals.  A marked loop needs them too.
void require_originals_untouched(Region &region);

// ---- reach.cc ----

// Decides what the functions that are called may touch, for the runtime to compare with what they
// do touch.
Outcome allow_calls(Region &region);

// What a function touches through each parameter, then a closing entry.  Empty if it does anything
// else but read globals.
vector<offload_reach> find_reach(Callee &callee, int parameter_count);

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

// ---- restructure.cc, cuts.cc and survey.cc ----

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

// If the region's checks would fail for a read x[col[k]] from the allocation that it writes,
// confines the index to a range, and returns a region that finds the range.
std::unique_ptr<Region> add_survey(std::unique_ptr<Region> &region, const RegionMaker &make);

} // namespace offload

#endif
