//     a ? (b ? x : y) : z        phi(x, y, z)  =>  phi(phi(x, y), z)
//
// Only then can the inner choice be found equal to another.
#include "ir/joins.h"

#include "ir/graph.h"

namespace offload {
namespace {

// Whether some phi takes several values from these predecessors, and none of them from the others.
bool has_own_choice(const Block *join, const vector<Block *> &inner)
{
    return any_of(join->phis(), [&](const Value *phi) {
        std::set<const Value *> own, others;
        for (size_t k = 0; k < phi->args.size(); k++)
            (contains(inner, join->predecessors[k]) ? own : others).insert(phi->args[k]);
        return own.size() > 1 && !any_of(own, [&](const Value *arg) { return others.count(arg); });
    });
}

void add_join(Function &function, Block *outer, const vector<Block *> &inner)
{
    Block *join = function.add_block();
    for (Value *phi : outer->phis()) {
        Value *part = function.add_phi(join, phi->type);
        part->location = phi->location;
        for (const Block *from : inner)
            part->args.push_back(phi->args[outer->index_of(from)]);
        phi->args.push_back(part);
    }
    connect(join, outer);
    for (Block *from : inner) {
        long index = (long)outer->index_of(from);
        for (Value *phi : outer->phis())
            phi->args.erase(phi->args.begin() + index);
        outer->predecessors.erase(outer->predecessors.begin() + index);
        std::replace(from->successors.begin(), from->successors.end(), outer, join);
        join->predecessors.push_back(from);
    }
}

bool separate(Function &function, Block *join)
{
    if (join->predecessors.size() < 3 || is_header(join) || join == function.exit)
        return false;
    for (const Block *arm : join->dominator->successors) {
        vector<Block *> inner = join->predecessors;
        erase_if(inner, [&](const Block *from) { return !dominates(arm, from); });
        if (inner.size() < join->predecessors.size() && has_own_choice(join, inner) &&
            all_of(inner, [&](const Block *from) { return from->loop == join->loop; })) {
            add_join(function, join, inner);
            return true;
        }
    }
    return false;
}

} // namespace

void separate_joins(Function &function)
{
    while (!function.irreducible && any_of(vector<Block *>(function.blocks),
                                           [&](Block *block) { return separate(function, block); }))
        analyse_graph(function);
}

} // namespace offload
