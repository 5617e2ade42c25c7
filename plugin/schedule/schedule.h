// The steps that build a region's variants, and the questions that they share with the back end.
#ifndef OFFLOAD_SCHEDULE_H
#define OFFLOAD_SCHEDULE_H

#include "region/region.h"

namespace offload {

// ---- schedule.cc ----

// The variant that gives each iteration a thread, and assumes nothing.
Variant general_variant(const Region &region);

// Whether an iteration may stop, and ask for the loop as written.
bool may_veto(const Region &region, const Variant &variant);

// ---- sharing.cc ----

enum { SHORTEST_SHARED = 16 }; // trips; shorter loops are better unrolled by one thread

const Result *result_holding(const Region &region, const Value *value);

// Whether the loop's trips are counted beforehand, and are enough to deal out.
bool is_shareable(Region &region, const Loop *loop);

// Whether the loop's scalars allow its iterations on different threads.  Only `lanes` can reduce
// into a variable of the iteration around.
bool scalars_allow(Region &region, const Loop *loop, bool lanes);

// The points in one iteration of the first of these loops, whose trips are fixed.
Poly width_of(Region &region, const vector<const Loop *> &flat);

// Whether successive iterations of the loop make the access to adjacent memory.
bool is_adjacent(Region &region, const Access &access, const Loop *loop);

// How many of the accesses within `scope` do.
int adjacency(Region &region, const Loop *scope, const Loop *loop);

// Whether the accesses never meet, under the conditions, to which a check may be added.
bool keep_apart(Region &region, const Access &write, const Access &other, Conditions &conditions);

// The access that a load or store makes.
const Access &access_of(const Region &region, const Value *value);

// Whether the value is a counter of a loop that the variant numbers.
bool is_numbered_counter(Region &region, const Variant &variant, Value *value);

// The roots and what they are computed from, in the function's order, as far back as `given`.  A
// numbered loop's counter comes from its first value alone, and its other phis from nothing.
vector<Value *> slice_of(Region &region, const Variant &variant, vector<Value *> roots,
                         const vector<Value *> &given = {});

// Whether the value can be computed away from its place, given its arguments and unchanged memory.
bool is_movable(Region &region, const Variant &variant, Value *value);

// ---- sweep.cc ----

// Makes the loop inside the last flat one a sweep, if it can be.
bool choose_sweep(Region &region, Variant &variant);

// Takes `loop` as the sweep, with the sums that it holds.  On failure the variant is spoilt.
bool adopt_sweep(Region &region, Variant &variant, const Loop *loop);

// What one trip of the sweep must compute.
vector<Value *> sweep_roots(const Region &region, const Variant &variant);

// ---- tiles.cc ----

// The tiled version of a variant that has only its flat loops so far.
std::optional<Variant> find_tiles(Region &region, const Variant &flat);

// ---- traffic.cc ----

// Holds the sums in the loop whose address does not change as it runs.
void hold_sums(Region &region, Variant &variant, const Loop *loop);
bool is_held(const Region &region, const Variant &variant, const Value *access);

void choose_tallies(Region &region, Variant &variant);
void choose_early_loads(Region &region, Variant &variant);
void mark_read_only(Region &region, Variant &variant);

} // namespace offload

#endif
