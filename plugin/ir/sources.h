// What a value is computed from.
#ifndef OFFLOAD_SOURCES_H
#define OFFLOAD_SOURCES_H

#include "ir/graph.h"

namespace offload {

// The root, then the arguments of every value so far that passes the test.  Each comes once, where
// a recursion would take exponential time over a chain of `x = f(x, x)`.
template <class Test> vector<const Value *> sources(const Value *root, Test goes_through)
{
    vector<const Value *> found = {root};
    std::set<const Value *> seen = {root};
    for (size_t k = 0; k < found.size(); k++)
        if (const Value *value = found[k]; goes_through(value))
            std::copy_if(value->args.begin(), value->args.end(), back_inserter(found),
                         [&](const Value *arg) { return seen.insert(arg).second; });
    return found;
}

inline vector<const Value *> sources(const Value *root)
{
    return sources(root, [](const Value * /*unused*/) { return true; });
}

// Whether the value is a phi that comes from an earlier iteration of a loop around `user`.
inline bool is_carried_to(const Value *value, const Value *user)
{
    return value->op == Op::phi && is_header(value->block) && value->block->loop->contains(user);
}

// Those that are computed in registers, in the iteration that reaches `user`, and what they start
// from.
inline vector<const Value *> sources_in_iteration(const Value *root, const Value *user)
{
    return sources(root, [&](const Value *value) {
        return value->op != Op::load && !is_carried_to(value, user);
    });
}

} // namespace offload

#endif
