// A region: one loop nest, and all that has been decided about it.
#ifndef OFFLOAD_REGION_H
#define OFFLOAD_REGION_H

#include "legality/legality.h"
#include "region/variant.h"

namespace offload {

// A scalar in memory that the region keeps in a register, as it does `*total` in `*total += x`.
struct Cell {
    Access access; // one of the accesses that it replaced
    Value *before; // the input that stands for its contents before the loop
};

// An array or struct of the host's of which each iteration gets a copy.
struct PrivateCopy {
    Value *local, *original;
    Poly bytes;
    bool copied_back;    // by the last iteration
    bool needs_contents; // it starts as the original is
};

struct Result {
    Carried variable;
    Value *position = nullptr; // the phi that tracks which iteration assigned it
    int word = 0, position_word = OFFLOAD_NONE;
    vector<tree> targets = {}; // the host's phis that receive it
    const Cell *cell = nullptr;
    bool is_verdict = false; // it goes to the runtime
};

// A value after the loop that follows from the number of trips.
struct FinalValue {
    tree target;
    Poly value;
    Value *unchanged = nullptr; // instead, if the loop leaves the variable as it was
};

// A slice of a region, which tells before the run whether its iterations meet.
struct Inspector {
    std::unique_ptr<Region> slice; // or null
    Conditions inputs_unchanged;   // by the region
};

struct Region {
    tree host_function = current_function_decl;
    GccLoop *host_loop;
    const SourceLoop &source;
    tree given_bound; // see lift_region

    Function function;
    Evolution evolution{function, true};
    const Loop *loop = nullptr;
    vector<Access> accesses;
    Updates updates;
    std::deque<Cell> cells;
    vector<PrivateCopy> privates;
    vector<Value *> stamps; // locals that a thread clears once; see stamps.cc
    vector<Value *> counters;
    vector<Result> results;
    int result_words = 0;
    vector<FinalValue> finals;
    vector<Poly> array_sizes; // in bytes, of the variable-length arrays that iterations have
    bool interchanged = false;
    bool is_part_of_range = false; // of a loop that was cut; it may well be short
    bool may_inspect = true;       // not so a piece of a loop, which cannot be refused part-way
    bool is_inspector = false;
    Conditions required;     // for the stages' changes to be right
    std::set<string> vetoes; // why a run may ask for the loop as written
    Legality legality;
    Inspector inspector, census;
    bool speculates = false; // it has a kernel that tracks as it runs
    vector<Variant> variants;

    Region(GccLoop *host_loop, const SourceLoop &source, tree given_bound)
        : host_loop(host_loop), source(source), given_bound(given_bound)
    {
    }

    bool is_marked() const { return source.standing == Standing::marked; }
    location_t location() const
    {
        return is_marked() ? source.directive->location : source.location;
    }
    bool is_vouched_for() const { return source.is_vouched_for() && !is_inspector; }
    // Checks that may come to nothing are worth their code and time only if the user has asked.
    bool may_speculate() const { return is_marked() && may_inspect; }
    bool is_private_by_clause(tree variable) const;

    // Simplifies the function after a change, and derives the loop, accesses and updates afresh.
    void reanalyse();
};

// What runs in place of one loop of the host's.  Mostly that is one region.
struct Launch {
    vector<std::unique_ptr<Region>> pieces; // in order
    std::unique_ptr<Region> whole; // of several pieces: it has no code, only the checks for them
};

// Whether the loop is still one, after `reanalyse`.
Outcome check_repeats(Region &region);

// The stages, in order.  Each returns what stops the loop from being a region, if anything.
Outcome check_constructs(Region &region);      // check.cc
Outcome spell_out_payloads(Region &region);    // payloads.cc
Outcome privatize_arrays(Region &region);      // privatize.cc
Outcome promote_cells(Region &region);         // cells.cc
Outcome hoist_bounds(Region &region);          // hoist.cc
Outcome check_shape(Region &region);           // check.cc
Outcome respell_shared_sums(Region &region);   // sums.cc
Outcome find_results(Region &region);          // results.cc
Outcome check_clauses(Region &region);         // clauses.cc
Outcome bound_variable_arrays(Region &region); // variable_arrays.cc
Outcome plan_tracking(Region &region);         // inspector.cc
Outcome choose_variants(Region &region);       // schedule.cc

// Whether this is the address of a variable-length array that is declared before the loop.  If so:
// whether only the loop uses it, its bytes, and a local to take its place, whose length joins
// `array_sizes`.
bool is_variable_array(const Value *address);
bool is_unshared_variable_array(const Region &region, const Value *address);
Poly size_of_variable_array(Region &region, const Value *address);
Value *privatize_variable_array(Region &region, const Value *address);

// Why the function, or one that it calls in this file, cannot run on a GPU.
Outcome find_unsupported(const Function &function);

// A function of this file that regions call without inlining it, or that other files' regions may.
struct Callee {
    tree decl = NULL_TREE;
    Function function;
    Evolution evolution{function, false};
    Updates updates; // of memory that is not local
    Outcome problem;
    bool reaches_far = false; // beyond what its parameters point to, whatever is inlined
};

// Lifted at the first request.  Valid until forget_callees.
Callee &callee_for(tree decl);
void forget_callees();

} // namespace offload

#endif
