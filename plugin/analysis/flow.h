// Where the old value of an update goes.  Updates can be reordered only if it goes nowhere else.
#ifndef OFFLOAD_FLOW_H
#define OFFLOAD_FLOW_H

#include "analysis/accesses.h"

namespace offload {

// Whether the value is the same in all iterations.
bool is_uniform(ScalarEvolution &evolution, Value *value);

// A comparison, and the outcome that lets the store happen.
using Guard = std::pair<const Value *, bool>;

struct Flow {
    vector<Value *> steps;    // the load, and what is computed or chosen from it
    vector<Block *> branches; // those that test a step

    // These only record that the store has happened, as in `{ level[u] = depth; next[u] = 1;
    // changed = 1; }`: variables, by their phis in the loop's header, and other stores.
    std::set<const Value *> flags;
    bool has_companions = false;

    bool has(const Value *value) const { return contains(steps, value); }
    bool is_observed() const { return !flags.empty() || has_companions; }

    // If all that the branches decide is whether the store happens: the tests that it must pass.
    std::optional<vector<Guard>> guards_of(const Value *store) const;
};

// Nothing if the loaded value shows anywhere but in the stores.
std::optional<Flow> trace_flow(ScalarEvolution &evolution, const Users &users, Value *load,
                               const vector<Value *> &stores);

} // namespace offload

#endif
