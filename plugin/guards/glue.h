// Host code that only copies, swaps and fills.
#ifndef OFFLOAD_GUARDS_GLUE_H
#define OFFLOAD_GUARDS_GLUE_H

#include "summary/summary.h"

namespace offload {

// All that the loop does, with accesses added to the summary; or nothing if it does more.
// `outer` is the loop in the IR.
vector<offload_assignment> find_assignments(GccLoop *loop, const vector<Access> &accesses,
                                            ScalarEvolution &evolution, Summary &summary,
                                            const Loop *outer);

// Turns the assignment of a large aggregate into memmove or memset, which is often how it was
// written before GCC folded it.
void call_for_block_assignment(gimple *statement);

} // namespace offload

#endif
