// What an iteration seldom does is left to the host, so it need not be parallel, or run on a GPU.
//
//     if (x < 0) complain(x);    =>    if (x < 0) <stop>;
#include "restructure/cold_paths.h"

#include "analysis/callees.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/shape.h"
#include "transform/verdict.h"

namespace offload {
namespace {

class Cutter {
public:
    Cutter(Nest &nest, Suspects suspects) : nest(nest), function(nest.function), suspects(suspects)
    {
    }

    bool cut_unsupported()
    {
        vector<Value *> cold = function.values();
        erase_if(cold, [&](Value *value) {
            return !is_conditional(nest, value->block) || describe_cold(value).empty();
        });
        ControlDependence control(function);
        std::set<const Block *> done;
        for (Value *value : cold)
            if (done.insert(value->block).second)
                stop_at(function, Inserter(function, value),
                        control.postdominator(value->block) ? COLD_STOP : FATAL_STOP,
                        at_line(describe_cold(value), value->location));
        return !cold.empty();
    }

    // All that can only lead to a stop becomes one.
    bool merge_dead_ends()
    {
        ControlDependence control(function);
        bool changed = false;
        for (Block *block : vector(function.blocks))
            for (Block *&next : block->successors) {
                if (!control.postdominator(block) || control.postdominator(next) ||
                    (next->values.size() == 1 && is_stop(next->values[0]) &&
                     next->predecessors.size() == 1))
                    continue;
                Block *end = function.add_block(), *doomed = std::exchange(next, end);
                long index = (long)doomed->index_of(block);
                for (Value *phi : doomed->phis())
                    phi->args.erase(phi->args.begin() + index);
                doomed->predecessors.erase(doomed->predecessors.begin() + index);
                end->predecessors = {block};
                Inserter(function, end, UNKNOWN_LOCATION).insert(likeliest_stop(doomed));
                changed = true;
            }
        return changed;
    }

private:
    Nest &nest;
    Function &function;
    Suspects suspects;

    string describe_cold(const Value *value) const
    {
        if (value->op == Op::fault && !is_stop(value))
            return is_veto(value) ? value->problem : "a failed check";
        if (value->op == Op::call &&
            (find_unsupported_callee(value) || TREE_THIS_VOLATILE(value->node) ||
             (suspects.callees && is_doubtful_call(nest, value))))
            return "the call to " + quoted(name_of(value->node));
        if (is_print(value) && !nest.request.is_marked())
            return "the output";
        if (suspects.allocation && manages_heap(value))
            return "the allocation";
        bool is_for_cpu = nest.request.may_need_cpu && value->op != Op::opaque;
        return value->op == Op::phi || is_for_cpu ? "" : describe_unsupported(value);
    }

    Value *likeliest_stop(Block *first)
    {
        Value *best = function.make(Op::fault, NULL_TREE);
        best->number = OFFLOAD_FAULT_STOP;
        vector<Block *> reached = {first};
        for (size_t k = 0; k < reached.size(); k++) {
            for (const Value *value : reached[k]->values)
                if (is_stop(value) && value->mode >= best->mode)
                    best = function.copy(value, nullptr);
            for (Block *next : reached[k]->successors)
                if (!contains(reached, next))
                    reached.push_back(next);
        }
        return best;
    }
};

} // namespace

string at_line(const string &what, location_t location)
{
    return format("%s on line %d", what.c_str(), LOCATION_LINE(location));
}

bool is_conditional(const Nest &nest, const Block *block)
{
    if (!nest.loop()->contains(block))
        return block != nest.function.exit && block->order > nest.loop()->header->order;
    for (const Loop *loop = block->loop; loop; block = loop->header, loop = loop->parent)
        if (!always_passes(loop, {block}))
            return true;
    return false;
}

void stop_at(Function &function, const Inserter &at, StopKind kind, const string &why)
{
    at.split();
    Value *stop = Inserter(function, at.where(), UNKNOWN_LOCATION).add(Op::fault, NULL_TREE, {});
    stop->number = OFFLOAD_FAULT_STOP;
    stop->mode = kind;
    stop->problem = why;
}

void stop_unless(Function &function, Value *test, const Inserter &at, const string &why)
{
    Value *stop = fault_unless(function, test, at, OFFLOAD_FAULT_STOP);
    stop->mode = COLD_STOP;
    stop->problem = why;
}

bool is_doubtful_call(const Nest &nest, const Value *value)
{
    return value->op == Op::call && !has_body(value->node) && is_conditional(nest, value->block) &&
           !find_users(nest.function).count(value);
}

void cut_cold_paths(Nest &nest, Suspects suspects)
{
    enum { MOST_CHANGES = 16 };
    Cutter cutter(nest, suspects);
    auto is_loop = [&] { return !check_repeats(nest) && nest.loop()->test; };
    auto merge = [&] { nest.rewrite([&] { return is_loop() && cutter.merge_dead_ends(); }); };
    nest.rewrite([&] { return cutter.cut_unsupported(); });
    merge();
    for (int changes = 0; changes < MOST_CHANGES && is_loop() && nest.request.is_ours() &&
                          nest.rewrite([&] { return cut_state_change(nest); });
         changes++)
        merge();
}

} // namespace offload
