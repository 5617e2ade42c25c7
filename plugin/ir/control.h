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

// `more` gives what a value needs besides its arguments and its branches.
Needed find_needs(const Function &function, vector<Value *> roots,
                  const std::function<vector<Value *>(Value *)> &more);

// Removes all else.  A branch that is not needed goes straight to where its paths meet.
void keep_needs(Function &function, const Needed &needs);

} // namespace offload

#endif
