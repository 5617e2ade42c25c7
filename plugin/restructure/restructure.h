// The ways to make regions of a loop that is not parallel as written.
#ifndef OFFLOAD_RESTRUCTURE_H
#define OFFLOAD_RESTRUCTURE_H

#include "ir/inserter.h"
#include "region/pipeline.h"

namespace offload {

// Whether checks made before the first of several pieces would still hold for the last.
bool can_be_in_pieces(const Nest &whole);

// Parallel loops that, one after the other, do what `whole` does; or none.  Adds the conditions for
// distributing it to `whole`, which has only been simplified.
Pieces distribute(Nest &whole);

// The same for a loop that is parallel, if its deepest statement alone maps better to a GPU.
Pieces isolate_deepest(Nest &whole);

// The same, if one iteration writes what all of them read: those before it, it, and those after.
Pieces split_index_set(const Nest &whole);

// Whether no iterations share what they write, under checks that are likely to hold.
inline bool is_proved_parallel(const Region &region)
{
    return !region.legality.required.doubtful && !region.schedule.pays.doubtful &&
           region.nest->scans.empty() && all_of(region.legality.stores, [](const auto &store) {
               return store.second.kind == StoreClass::proved ||
                      store.second.kind == StoreClass::local;
           });
}

// ---- unjam.cc ----

// For a loop that takes a block of rows at a time, the loop over single rows.  Null unless that is
// proved parallel.
std::unique_ptr<const Region> unjam(const Nest &whole);

// ---- stops.cc ----

// A launch whose runs leave some iterations to the host; or one with no pieces.  With
// `doubts_callees`, a call that may well be a logger's is taken to have no device code.
Launch plan_with_stops(const LoopRequest &request, bool doubts_callees);

// ---- cold_paths.cc ----

// What is taken to be cold, although a GPU might run it.
struct Suspects {
    bool callees, allocation;
};

// Turns into stops the paths that a GPU cannot run, or that a loop takes once.  Each dead end is
// then one block, with only a stop.
void cut_cold_paths(Nest &nest, Suspects suspects);

// Whether it is a call to another file, which not every iteration makes, for no result.
bool is_doubtful_call(const Nest &nest, const Value *value);

void stop_unless(Function &function, Value *test, const Inserter &at, const string &why);

// ---- overrun.cc ----

// Whether stops can make it safe to run iterations that the loop would not reach.
bool can_confine(const Nest &nest);

// If they cannot, it adds only those for divisions and subscripts, and leaves the rest to tracking.
void confine(Nest &nest);

// ---- remainder.cc ----

// A parallel piece with ordered ones before or after it; or no pieces.
Launch split_off_remainder(const LoopRequest &request);

// The same in two steps.  The nest has only been simplified.
LoopRequest for_remainder(LoopRequest request);
Launch split_off_remainder(std::unique_ptr<Nest> whole);

// ---- renaming.cc ----

// For a loop that appends to the array that it reads: a piece that copies what it reads, and then
// the loop on the copies.  Or no pieces.
Launch rename_reads(LoopRequest request);

// ---- temporaries.cc ----

// Gives values a place in memory for each time that they are computed.
class Temporaries {
public:
    Temporaries(Nest &whole, Launch &launch) : whole(whole), launch(launch) {}

    bool can_place(const Block *block) const;
    // The address of so many bytes.  The function's analyses must be derived again afterwards.
    Value *place(const Inserter &at, int64_t bytes);
    Value *trip_number(const Loop *loop);

private:
    Nest &whole;
    Launch &launch;
    std::map<const Block *, Value *> trip_numbers; // by header
};

// ---- slice.cc ----

// Lifting gives the same values the same ids every time, so a set of ids names part of a loop.
using Slice = std::set<int>;

// Whether all its loops are counted and have one exit, which slicing needs.
bool has_simple_loops(const Nest &nest);

// The roots, what they are computed from, and the branches of the loops that hold any of those.
Slice slice_for(const Nest &nest, vector<Value *> roots);
void keep_only(Nest &nest, const Slice &slice);

Slice ids_of(const Needed &needs);

// A copy of a nest that has only been simplified, with what the values and the branches need.
std::unique_ptr<Nest> slice_of_copy(const Nest &whole, const LoopRequest &request,
                                    const vector<Value *> &roots, const vector<Block *> &branches,
                                    const std::map<Value *, Value *> &substitutes = {});

// distribution.cc: the conditions for running all of one slice before any of the other.
std::optional<Conditions> prove_split(Nest &whole, const Slice &early, const Slice &late);

} // namespace offload

#endif
