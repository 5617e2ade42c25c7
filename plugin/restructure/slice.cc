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
