// Scalars that iterations both use and change, in a way that composes: scans.
#ifndef OFFLOAD_SCANS_H
#define OFFLOAD_SCANS_H

#include "analysis/carried.h"
#include "ir/control.h"

namespace offload {

// struct offload_scan says what the first members mean.
struct Scan {
    Value *phi;
    vector<Value *> chain; // what is computed from the phi on the way to its next value
    offload_combiner combiner = OFFLOAD_LAST;
    tree type = NULL_TREE; // of the term and the factor
    bool scales = false, flags = false;
    uint64_t modulus = 0;
    std::optional<uint64_t> largest_start = {}; // with which no step overflows

    // Header phis that start as what changes nothing, and follow the iterations.  Null if unused.
    Value *term = nullptr, *factor = nullptr, *flag = nullptr;
    Needed probe = {};                // what computes them
    vector<Value *> kept = {};        // of that, what the iteration need not compute again
    int direction = 0;                // 1 if it never falls, -1 if it never rises
    const Block *advancing = nullptr; // it runs only if the variable will move, or in the last trip

    bool has(const Value *value) const { return contains(chain, value); }
};

// For a header phi.  What decides the steps is not looked at: that may yet depend on the variable.
std::optional<Scan> match_scan(const Function &function, Value *phi);

// The most that a value can be where the block sees it, if it counts up from a constant that is not
// negative.  The header phi `from`, if any, counts as 0.
std::optional<Poly> highest_count(ScalarEvolution &evolution, const Value *value,
                                  const Block *place, const Value *from = nullptr);

// If the select takes the lesser or the greater of what its test compares: which, for the operand
// that is `old`.
std::optional<offload_combiner> chosen_extremum(const Value *select, const Value *old);

} // namespace offload

#endif
