// Finds the values that differ between the threads of a team.
#ifndef OFFLOAD_PER_THREAD_H
#define OFFLOAD_PER_THREAD_H

#include "support/support.h"

namespace offload {

struct PerThread {
    struct Loop {
        std::set<tree> reads; // variables; and the function, if it asks for the thread's number
        bool leaves = false;  // see SharedLoop
    };
    std::map<tree, Loop> loops; // by the innermost construct of each worksharing loop
    std::set<tree> calls;       // whose arguments differ
};

PerThread find_per_thread(tree function);

// Whether the construct divides iterations among threads or teams.
bool is_worksharing(tree construct);

// Of a composite construct, such as `for simd`: the one that holds the loops.
tree innermost_construct(tree construct);

} // namespace offload

#endif
