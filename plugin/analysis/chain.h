// What the recognisers of reductions have in common.
#ifndef OFFLOAD_CHAIN_H
#define OFFLOAD_CHAIN_H

#include "analysis/carried.h"
#include "ir/graph.h"

namespace offload {

// The values that stand for one variable, as they are being gathered.
class Chain {
public:
    Chain(const Users &users, Value *phi) : users(users), loop(phi->block->loop), result{phi} {}

protected:
    const Users &users;
    const Loop *loop;
    Carried result;

    bool in_chain(const Value *value) const { return contains(result.chain, value); }

    vector<Value *> users_of(const Value *value) const
    {
        vector<Value *> inside = users.count(value) ? users.at(value) : vector<Value *>();
        erase_if(inside, [&](Value *user) { return !loop->contains(user); });
        return inside;
    }
};

// The phis whose value the branch decides.  Other paths may end at the same join, as after
// `continue`, and a phi that only they change is not among them.
vector<Value *> phis_decided(const Block *branch, const Controlled &controlled);

// ok = ok && e, and its like for ||.
std::optional<Carried> as_logical(const Users &users, Value *phi);

} // namespace offload

#endif
