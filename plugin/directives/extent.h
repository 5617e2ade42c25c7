// What a team would meet in some code, outside the iterations of its loops and in them.
#ifndef OFFLOAD_EXTENT_H
#define OFFLOAD_EXTENT_H

#include "directives/constructs.h"
#include "directives/per_thread.h"

namespace offload {

struct FunctionFacts {
    PerThread per_thread;
    std::map<tree, int> loops; // the number in shared_loops, by a loop's innermost construct
};

// Also adds its worksharing loops to shared_loops.
FunctionFacts gather_facts(tree function);

// Of a parallel, teams, target or simd construct; or of a function's body, which a team may call.
Extent find_extent(tree code, const FunctionFacts &facts);

// If the construct holds one loop and does nothing else, the loop's first construct; else null.
tree sole_loop_of(tree construct);

} // namespace offload

#endif
