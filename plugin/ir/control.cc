// Postdominators are found as dominators are, on the reversed graph.
#include "ir/control.h"

#include "ir/alias.h"
#include "ir/sources.h"

namespace offload {

ControlDependence::ControlDependence(const Function &function)
{
    vector<Block *> order; // each after all that it is first found from, going backward
    std::map<const Block *, size_t> numbers;
    std::set<const Block *> seen = {function.exit};
    vector<std::pair<Block *, size_t>> path = {{function.exit, 0}};
    while (!path.empty()) {
        auto &[block, next] = path.back();
        if (next == block->predecessors.size()) {
            numbers[block] = order.size();
            order.push_back(block);
            path.pop_back();
        } else if (Block *before = block->predecessors[next++]; seen.insert(before).second) {
            path.emplace_back(before, 0);
        }
    }
    auto meet = [&](Block *a, Block *b) {
        while (a != b)
            (numbers[a] < numbers[b] ? a : b) = postdominators[numbers[a] < numbers[b] ? a : b];
        return a;
    };
    postdominators[function.exit] = function.exit;
    for (bool changed = true; std::exchange(changed, false);)
        for (auto block = order.rbegin() + 1; block != order.rend(); ++block) {
            Block *found = nullptr;
            for (Block *next : (*block)->successors)
                if (postdominators.count(next))
                    found = found ? meet(found, next) : next;
            changed |= std::exchange(postdominators[*block], found) != found;
        }
    for (Block *branch : order)
        for (Block *block : branch->successors)
            for (; postdominators.count(block) && block != postdominators[branch];
                 block = postdominators[block])
                deciding[block].push_back(branch);
}

Block *ControlDependence::postdominator(const Block *block) const
{
    return postdominators.count(block) ? postdominators.at(block) : nullptr;
}

static bool may_be_local(Value *address)
{
    auto hands_on = [](const Value *value) {
        return is_pointer(value->type) && value->op < Op::load;
    };
    return any_of(sources(address, hands_on), [](const Value *v) { return v->op == Op::local; });
}

// What may have written the iteration's own variable that this reads.
static vector<Value *> writers_for(const Function &function, Value *reader)
{
    vector<Value *> read;
    if (reader->op == Op::load || reader->op == Op::copy)
        read = {reader->args[reader->op == Op::copy]};
    else if (reader->op == Op::library || reader->op == Op::call)
        read = reader->args;
    erase_if(read, [](Value *arg) { return !is_pointer(arg->type) || !may_be_local(arg); });
    vector<Value *> writers = read.empty() ? read : function.values();
    erase_if(writers, [&](Value *writer) {
        return !writes_memory(writer) || !any_of(writer->args, [&](Value *arg) {
            return (arg == writer->args[0] || writer->op >= Op::library) && is_pointer(arg->type) &&
                   may_be_local(arg) && any_of(read, [&](Value *source) {
                       return !are_distinct_objects(place_of(arg).base, place_of(source).base);
                   });
        });
    });
    return writers;
}

Needed find_needs(const Function &function, vector<Value *> roots, const vector<Block *> &branches)
{
    ControlDependence control(function);
    Needed needs;
    std::set<const Block *> reached;
    vector<Block *> blocks;
    auto need_branch = [&](Block *branch) {
        if (needs.branches.insert(branch).second)
            roots.push_back(branch->test);
        blocks.push_back(branch);
    };
    need_branch(function.loops[0]->test);
    std::for_each(branches.begin(), branches.end(), need_branch);
    while (!roots.empty() || !blocks.empty()) {
        if (!blocks.empty()) {
            Block *block = blocks.back();
            blocks.pop_back();
            if (reached.insert(block).second)
                std::for_each(control.deciders(block).begin(), control.deciders(block).end(),
                              need_branch);
            continue;
        }
        Value *value = roots.back();
        roots.pop_back();
        if (!needs.values.insert(value).second || !value->block)
            continue;
        roots.insert(roots.end(), value->args.begin(), value->args.end());
        for (Value *other : writers_for(function, value))
            roots.push_back(other);
        blocks.push_back(value->block);
        for (size_t k = 0; value->op == Op::phi && k < value->args.size(); k++)
            if (Block *from = value->block->predecessors[k]; from->test)
                need_branch(from);
            else
                blocks.push_back(from);
    }
    return needs;
}

vector<Block *> branches_to_dead_ends(const Function &function)
{
    vector<Block *> branches = function.blocks;
    erase_if(branches, [](Block *block) {
        return block->is_dead_end ||
               !any_of(block->successors, [](Block *next) { return next->is_dead_end; });
    });
    return branches;
}

bool comes_first(const Value *a, const Value *b)
{
    for (const Loop *loop = a->block->loop; loop && loop->parent; loop = loop->parent)
        if (loop->contains(b))
            return false;
    return a->block == b->block ? precedes(a, b) : a->block->order < b->block->order;
}

void keep_needs(Function &function, const Needed &needs)
{
    ControlDependence control(function);
    for (Block *block : function.blocks)
        erase_if(block->values, [&](Value *value) { return !needs.values.count(value); });
    for (Block *block : function.blocks) {
        Block *join = control.postdominator(block);
        if (!block->test || !join || needs.branches.count(block))
            continue;
        auto is_dead = [&](Block *next) { return !control.postdominator(next); };
        if (any_of(block->successors, is_dead)) {
            disconnect(block, block->successors[is_dead(block->successors[1])]);
        } else {
            while (!block->successors.empty())
                disconnect(block, block->successors[0]);
            connect(block, join);
        }
    }
    analyse_graph(function);
}

} // namespace offload
