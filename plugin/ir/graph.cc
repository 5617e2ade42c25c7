// Order, dominators and loops of the IR's control flow.
#include "ir/graph.h"

namespace offload {
namespace {

using BlockSet = std::set<const Block *>;

void order_blocks(Function &function)
{
    for (Block *block : function.blocks)
        block->order = -1;
    vector<Block *> postorder;
    vector<std::pair<Block *, size_t>> path = {{function.entry, 0}};
    function.entry->order = 0;
    while (!path.empty()) {
        auto &[block, seen] = path.back();
        if (seen == block->successors.size()) {
            postorder.push_back(block);
            path.pop_back();
            continue;
        }
        Block *next = block->successors[block->successors.size() - ++seen];
        if (next->order < 0) {
            next->order = 0;
            path.emplace_back(next, 0);
        }
    }
    for (Block *block : function.blocks)
        while (block->order < 0 && !block->successors.empty())
            disconnect(block, block->successors[0]);
    function.blocks.assign(postorder.rbegin(), postorder.rend());
    for (size_t k = 0; k < function.blocks.size(); k++)
        function.blocks[k]->order = (int)k;
    for (Block *block : postorder)
        block->is_dead_end = block != function.exit && all_of(block->successors, [&](Block *next) {
                                 return next->order > block->order && next->is_dead_end;
                             });
}

Block *common_dominator(Block *a, Block *b)
{
    while (a != b) {
        Block *&later = a->order > b->order ? a : b;
        later = later->dominator;
    }
    return a;
}

void find_dominators(Function &function)
{
    for (Block *block : function.blocks)
        block->dominator = nullptr;
    for (bool changed = true; changed;) {
        changed = false;
        for (Block *block : function.blocks) {
            Block *found = nullptr;
            for (Block *predecessor : block->predecessors)
                if (predecessor->dominator || predecessor == function.entry)
                    found = found ? common_dominator(found, predecessor) : predecessor;
            changed |= found != block->dominator;
            block->dominator = found;
        }
    }
}

void find_loop(Function &function, Block *header)
{
    vector<Block *> latches, entries;
    for (Block *predecessor : header->predecessors) {
        (dominates(header, predecessor) ? latches : entries).push_back(predecessor);
        function.irreducible |=
            predecessor->order >= header->order && !dominates(header, predecessor);
    }
    if (latches.empty())
        return;
    Loop *loop = function.add_loop();
    loop->header = header;
    loop->parent = header->loop;
    if (loop->parent) {
        loop->depth = loop->parent->depth + 1;
        loop->parent->children.push_back(loop);
    }
    if (latches.size() == 1 && entries.size() == 1) {
        loop->latch = latches[0];
        loop->preheader = entries[0];
    }
    header->loop = loop;
    while (!latches.empty()) {
        Block *block = latches.back();
        latches.pop_back();
        if (block->loop != loop) {
            block->loop = loop;
            latches.insert(latches.end(), block->predecessors.begin(), block->predecessors.end());
        }
    }
}

void find_exits(Loop *loop)
{
    for (Block *block : loop->blocks)
        for (size_t k = 0; k < block->successors.size(); k++) {
            Block *target = block->successors[k];
            if (loop->contains(target) || target->is_dead_end)
                continue;
            if (loop->test || !loop->latch || block->loop != loop ||
                !dominates(block, loop->latch)) {
                loop->has_other_exits = true;
                continue;
            }
            loop->test = block;
            loop->exit = target;
            loop->body = block->successors[1 - k];
        }
}

// The blocks of one iteration that can be reached from `start` without entering `barrier`.
BlockSet reach(const Loop *loop, const Block *start, const BlockSet &barrier)
{
    BlockSet seen;
    vector<const Block *> waiting = {start};
    while (!waiting.empty()) {
        const Block *block = waiting.back();
        waiting.pop_back();
        if (barrier.count(block) || !loop->contains(block) || !seen.insert(block).second)
            continue;
        for (const Block *next : block->successors)
            if (next != loop->header)
                waiting.push_back(next);
    }
    return seen;
}

} // namespace

void analyse_graph(Function &function)
{
    order_blocks(function);
    find_dominators(function);
    function.loops.clear();
    function.irreducible = false;
    for (Block *block : function.blocks)
        block->loop = nullptr;
    for (Block *block : function.blocks)
        find_loop(function, block);
    // A fault belongs to the iteration that raises it.
    for (Block *block : function.blocks)
        if (block->dominator && !block->loop && block->is_dead_end)
            block->loop = block->dominator->loop;
    for (Block *block : function.blocks)
        for (Loop *loop = block->loop; loop; loop = loop->parent)
            loop->blocks.push_back(block);
    for (Loop *loop : function.loops)
        find_exits(loop);
}

bool dominates(const Block *a, const Block *b)
{
    while (b && b->order > a->order)
        b = b->dominator;
    return a == b;
}

bool precedes(const Value *a, const Value *b)
{
    if (a->block != b->block)
        return dominates(a->block, b->block);
    const vector<Value *> &values = a->block->values;
    return std::find(values.begin(), values.end(), a) < std::find(values.begin(), values.end(), b);
}

bool any_between(const Value *from, const Value *to, const std::function<bool(Value *)> &test,
                 size_t most_blocks)
{
    auto any_in = [&](const Block *block, const Value *after, const Value *before) {
        const vector<Value *> &values = block->values;
        auto first = after ? std::find(values.begin(), values.end(), after) + 1 : values.begin();
        return std::any_of(first, std::find(first, values.end(), before), test);
    };
    if (from->block == to->block)
        return any_in(to->block, from, to);
    std::set<const Block *> seen = {from->block};
    for (vector<Block *> waiting = to->block->predecessors; !waiting.empty();) {
        Block *block = waiting.back();
        waiting.pop_back();
        if (block->order < from->block->order || !seen.insert(block).second)
            continue;
        if (seen.size() > most_blocks || any_in(block, nullptr, nullptr))
            return true;
        waiting.insert(waiting.end(), block->predecessors.begin(), block->predecessors.end());
    }
    return any_in(from->block, from, nullptr) || any_in(to->block, nullptr, to);
}

bool always_passes(const Loop *loop, const vector<const Block *> &blocks)
{
    if (!loop->latch || blocks.size() == 1)
        return loop->latch && dominates(blocks[0], loop->latch);
    return !reach(loop, loop->header, {blocks.begin(), blocks.end()}).count(loop->latch);
}

bool is_in_body(const Loop *loop, const Block *block)
{
    if (!loop->contains(block))
        return false;
    return !loop->test || (block != loop->test && dominates(loop->test, block));
}

bool is_header(const Block *block)
{
    return block->loop && block->loop->header == block;
}

bool is_under(const Block *branch, bool outcome, const Block *block)
{
    const Block *arm = branch->successors[!outcome];
    return arm->predecessors.size() == 1 && dominates(arm, block);
}

Controlled controlled_by(const Block *branch, const Loop *loop)
{
    BlockSet after = reach(loop, branch, {});
    Controlled result = {{}, nullptr};
    for (Block *block : loop->blocks)
        if (!result.join && block->order > branch->order && after.count(block) &&
            !reach(loop, branch, {block}).count(loop->latch))
            result.join = block;
    auto leaves = [&](const Block *block) {
        return any_of(block->successors,
                      [&](Block *next) { return !loop->contains(next) && !next->is_dead_end; });
    };
    if (leaves(branch) || any_of(reach(loop, branch, {result.join}), leaves))
        result.join = nullptr;
    BlockSet between = reach(loop, branch, {result.join});
    for (Block *block : loop->blocks)
        if (between.count(block) && (block != branch || any_of(block->predecessors, [&](Block *p) {
                                         return between.count(p) && block != loop->header;
                                     })))
            result.blocks.push_back(block);
    return result;
}

} // namespace offload
