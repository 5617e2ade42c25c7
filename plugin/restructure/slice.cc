// Cuts a loop down to what some of its values need.
#include "restructure/restructure.h"

namespace offload {

bool has_simple_loops(const Nest &nest)
{
    return all_of(nest.function.loops, [&](const Loop *loop) {
        return !loop->has_other_exits && nest.evolution().count(loop).known;
    });
}

Slice slice_for(const Nest &nest, vector<Value *> roots)
{
    vector<Value *> waiting = std::move(roots);
    Slice slice;
    std::set<const Loop *> kept;
    waiting.push_back(nest.loop()->test->test);
    while (!waiting.empty()) {
        Value *value = waiting.back();
        waiting.pop_back();
        if (!value->block || !slice.insert(value->id).second)
            continue;
        waiting.insert(waiting.end(), value->args.begin(), value->args.end());
        for (const Loop *loop = value->block->loop; loop && kept.insert(loop).second;
             loop = loop->parent)
            for (const Block *block : loop->blocks)
                if (block->loop == loop && block->test)
                    waiting.push_back(block->test);
    }
    return slice;
}

Slice ids_of(const Needed &needs)
{
    Slice slice;
    for (const Value *value : needs.values)
        slice.insert(value->id);
    return slice;
}

std::unique_ptr<Nest> slice_of_copy(const Nest &whole, const LoopRequest &request,
                                    const vector<Value *> &roots, const vector<Block *> &branches,
                                    const std::map<Value *, Value *> &substitutes)
{
    std::unique_ptr<Nest> nest = whole.copy(request);
    Function &function = nest->function;
    vector<Value *> own_roots;
    vector<Block *> own_branches;
    for (const Value *root : roots)
        own_roots.push_back(function.value_with(root->id));
    for (Block *block : function.blocks)
        if (any_of(branches, [&](const Block *branch) { return branch->id == block->id; }))
            own_branches.push_back(block);
    nest->rewrite([&] {
        for (auto [from, to] : substitutes)
            function.replace_uses(function.value_with(from->id), function.value_with(to->id));
        keep_needs(function, find_needs(function, own_roots, own_branches));
        return true;
    });
    return nest;
}

void keep_only(Nest &nest, const Slice &slice)
{
    Function &function = nest.function;
    nest.rewrite([&] {
        for (Block *block : function.blocks) {
            erase_if(block->values, [&](Value *value) { return !slice.count(value->id); });
            if (block->test && block->test->block && !slice.count(block->test->id))
                block->test =
                    function.integer(bool_type(), block->successors[0] == block->loop->exit);
        }
        return true;
    });
}

} // namespace offload
