// Control dependence, and slices by it.
#ifndef OFFLOAD_CONTROL_H
#define OFFLOAD_CONTROL_H

#include "ir/ir.h"

namespace offload {

// Paths that end in a fault do not count.
class ControlDependence {
public:
    explicit ControlDependence(const Function &function);

    // The first block that every path from this one passes; null if none reaches the exit.
    Block *postdominator(const Block *block) const;

    // The branches that decide directly whether the block runs.
    const vector<Block *> &deciders(const Block *block) { return deciding[block]; }

private:
    std::map<const Block *, Block *> postdominators;
    std::map<const Block *, vector<Block *>> deciding;
};

// What a part of a function needs in order to run as it does in the whole.
struct Needed {
    std::set<const Value *> values;
    std::set<const Block *> branches;
};

// What the values need, and the decisions of the branches.  A load of an iteration's own variable
// needs all that may write it.
Needed find_needs(const Function &function, vector<Value *> roots,
                  const vector<Block *> &branches = {});

// The branches of which one way is a dead end.
vector<Block *> branches_to_dead_ends(const Function &function);

// Whether, within one iteration of the outer loop, `a` is over before `b` starts.
bool comes_first(const Value *a, const Value *b);

// Removes all else.  A branch that is not needed goes straight to where its paths meet, and past
// any dead end.
void keep_needs(Function &function, const Needed &needs);

} // namespace offload

#endif
