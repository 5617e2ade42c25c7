// Order, dominators and loops of the IR's control flow.
#ifndef OFFLOAD_GRAPH_H
#define OFFLOAD_GRAPH_H

#include "ir/ir.h"

namespace offload {

// Drops unreachable blocks, and finds the rest's order, dominators and loops afresh.
void analyse_graph(Function &function);

bool dominates(const Block *a, const Block *b);

// Whether `a` has been executed, in this iteration, whenever `b` is.
bool precedes(const Value *a, const Value *b);

// Whether a value that may run after `from` and before `to`, in one iteration, passes the test.
// Also true if more than `most_blocks` lie between them.
bool any_between(const Value *from, const Value *to, const std::function<bool(Value *)> &test,
                 size_t most_blocks = SIZE_MAX);

// Whether every iteration that reaches the latch passes one of the blocks.
bool always_passes(const Loop *loop, const vector<const Block *> &blocks);

// Whether the block lies after the loop's test, so that it sees only iterations that run.
bool is_in_body(const Loop *loop, const Block *block);

bool is_header(const Block *block);

// Whether control reaches `block` only through the edge from `branch` for this outcome.
bool is_under(const Block *branch, bool outcome, const Block *block);

// The blocks that run or not as this one's branch goes, and the block where its paths meet.
struct Controlled {
    vector<Block *> blocks;
    Block *join; // null unless all of them meet within the loop
};
Controlled controlled_by(const Block *branch, const Loop *loop);

} // namespace offload

#endif
