// Finds the reductions that need not come to the host.
#ifndef OFFLOAD_FUTURES_H
#define OFFLOAD_FUTURES_H

#include "region/region.h"

namespace offload {

// Each works on the current function, whose launches these are, and whose dominators are known.
// Launches that use a future are planned again.
class Futures {
public:
    // Whether a call's result may be one.
    static bool may_come_from(const gimple *statement);

    // Those that come from its loops and its calls.
    void find_within(const vector<Launch *> &launches, std::deque<Future> &futures);

    // Those that it takes or returns.  All functions have been through the first.
    void find_at_edges(const vector<Launch *> &launches, std::deque<Future> &futures) const;

private:
    std::set<tree> offered; // the functions that this file offers a cell or a future
};

} // namespace offload

#endif
