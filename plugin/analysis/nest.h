// A loop nest in the IR, with its analyses.  Transformations own it in turn, and change it through
// `rewrite`, which keeps the analyses current.  Every later stage sees it as const.
#ifndef OFFLOAD_NEST_H
#define OFFLOAD_NEST_H

#include "analysis/accesses.h"
#include "analysis/carried.h"
#include "analysis/dependence.h"
#include "analysis/scans.h"
#include "analysis/updates.h"
#include "front/request.h"

namespace offload {

// A scalar in memory that the region keeps in a register, as it does `*total` in `*total += x`.
struct PromotedScalar {
    Access access; // one of the accesses that it replaced
    Value *before; // the input that stands for its contents before the loop
};

// Memory of the host's of which each iteration gets a copy.
struct PrivateCopy {
    Value *local;
    Access original;               // all of it
    bool copied_back;              // by the last iteration
    bool needs_contents;           // it starts as the original is
    bool is_read_as_found;         // in parts that no iteration writes
    bool is_window = false;        // on what a pointer leads to, and not an array or a struct
    unsigned align = local->align; // of the original
};

struct Result {
    Carried variable;
    Value *position = nullptr; // the phi that tracks which iteration assigned it
    int word = 0, position_word = OFFLOAD_NONE;
    vector<tree> targets = {}; // the host's phis that receive it
    const PromotedScalar *promoted = nullptr;
    bool is_verdict = false; // it goes to the runtime
};

// A value after the loop that follows from the number of trips.
struct FinalValue {
    tree target;
    Poly value;
    Value *unchanged = nullptr; // instead, if the loop leaves the variable as it was
};

class Nest {
public:
    // Empty, for a first `rewrite` to fill.
    explicit Nest(const LoopRequest &request) : request(request) {}

    const LoopRequest request;
    Function function;

    // What transformations have made of the loop's variables.
    std::deque<PromotedScalar> promoted_scalars;
    vector<PrivateCopy> privates;
    vector<Value *> stamps; // locals that a thread clears once; see transform/stamps.cc
    vector<Value *> counters;
    vector<Result> results;
    int result_words = 0;
    vector<Scan> scans; // each after those that it needs
    vector<FinalValue> finals;
    vector<std::pair<Value *, Poly>> array_sizes; // in bytes, of the locals of variable length
    bool interchanged = false;
    bool may_overrun = false; // iterations after one that stops may do anything
    Conditions required;      // for their changes to be right
    std::set<string> vetoes;  // why a run may ask for the loop as written

    ScalarEvolution &evolution() const { return cached_evolution; }
    const Loop *loop() const { return outer_loop; } // null if there is none left
    const vector<Access> &accesses() const { return cached_accesses; }
    const Updates &updates() const { return cached_updates; }

    // Of one that has only been simplified.  Its values have the same ids.
    std::unique_ptr<Nest> copy(const LoopRequest &for_request) const;

    // A value that is in no list, to make an access outside all loops.
    Value *stand_in(location_t location) const;

    // The same conditions, with accesses that outlast a rewrite.
    Conditions detached(Conditions conditions) const;

    // Calls `change`, which returns whether it has changed the function.  If so, the function is
    // simplified, and values may merge or go.
    template <class Change> bool rewrite(Change change)
    {
        return change() && (analyse(true), true);
    }

    // The same, but every value stays what it is, for a caller that holds on to some.
    template <class Change> bool patch(Change change) { return change() && (analyse(false), true); }

private:
    mutable ScalarEvolution cached_evolution{function, true}; // it derives on demand
    mutable std::deque<Value> stand_ins;
    const Loop *outer_loop = nullptr;
    vector<Access> cached_accesses;
    Updates cached_updates;

    void analyse(bool simplifies);
};

} // namespace offload

#endif
