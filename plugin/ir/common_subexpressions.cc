// In `h[x < 0 ? 0 : bin[x]] += w`, GCC computes the index once for the load and once for the store,
// and `d[u] = MIN(d[u], cost(x))` computes the cost twice.  These are updates only if each pair is
// known to be one value.  Value numbering cannot see that through branches, loops or calls, so this
// compares the two computations step by step.
#include "ir/common_subexpressions.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

enum { CANDIDATES_BACK = 32, MOST_PAIRS = 2000 };

class CommonSubexpressions {
public:
    CommonSubexpressions(const Function &function, const Block *place, bool ignores_calls)
        : function(function), place(place), ignores_calls(ignores_calls)
    {
    }

    bool are_equal(Value *a, Value *b)
    {
        if (a == b)
            return true;
        if (!a->block || !b->block || a->op != b->op || a->type != b->type || a->code != b->code ||
            a->size != b->size || a->library != b->library || a->args.size() != b->args.size() ||
            assumed.size() == MOST_PAIRS)
            return false;
        if (!assumed.insert({a, b}).second) // one difference anywhere fails the whole comparison
            return true;
        ignores_calls &= !a->is_kept && !b->is_kept;
        if (a->op == Op::phi)
            return choose_alike(a, b);
        if (has_visible_effect(a) || a->op == Op::opaque ||
            (a->op == Op::call && a->node != b->node))
            return false;
        for (size_t k = 0; k < a->args.size(); k++)
            if (!are_equal(a->args[k], b->args[k]))
                return false;
        bool reads = a->op == Op::load || a->op == Op::call ||
                     (a->op == Op::library && !a->library->effects.empty());
        return !reads || read_alike(a, b);
    }

private:
    using Matching = std::map<const Block *, const Block *>;

    const Function &function;
    const Block *place; // where the later value is used
    bool ignores_calls;
    std::set<std::pair<const Value *, const Value *>> assumed;

    // Whether nothing that may run between the two can change what they read.
    bool read_alike(Value *a, Value *b) const
    {
        if (a->block->order > b->block->order || (a->block == b->block && precedes(b, a)))
            std::swap(a, b);
        auto disturbs = [&](Value *other) {
            return !(ignores_calls && other->op == Op::call) && has_visible_effect(other) &&
                   (b->op != Op::load || may_clobber_in_any_trip(other, b));
        };
        for (int order = a->block->order; order <= b->block->order; order++) {
            const Block *block = function.blocks[order];
            for (Value *other : block->values)
                if ((block != a->block || precedes(a, other)) &&
                    (block != b->block || precedes(other, b)) && disturbs(other))
                    return false;
            for (const Loop *loop = block->loop;
                 loop && !(loop->contains(a) && loop->contains(b) && loop->contains(place));
                 loop = loop->parent)
                if (any_of(loop->blocks, [&](Block *in) { return any_of(in->values, disturbs); }))
                    return false;
        }
        return true;
    }

    // Pairs the blocks that follow two starts, for as long as `is_within` holds on each side.
    template <class Within>
    bool branch_alike(Matching &matching, const Block *a, const Block *b, Within is_within)
    {
        if (auto [known, fresh] = matching.insert({a, b}); !fresh)
            return known->second == b;
        if (a->successors.size() != b->successors.size() || !a->test != !b->test ||
            (a->test && !are_equal(a->test, b->test)))
            return false;
        for (size_t k = 0; k < a->successors.size(); k++) {
            const Block *x = a->successors[k], *y = b->successors[k];
            if (is_within(x, 0) != is_within(y, 1) ||
                (is_within(x, 0) && !branch_alike(matching, x, y, is_within)))
                return false;
        }
        return true;
    }

    bool choose_alike(Value *a, Value *b)
    {
        const Block *joins[] = {a->block, b->block};
        Matching matching;
        if (is_header(joins[0]) || is_header(joins[1])) { // of two loops that have ended
            for (const Block *join : joins)
                if (joins[0] == joins[1] || !is_header(join) || !join->loop->preheader ||
                    join->loop->contains(place))
                    return false;
            matching[joins[0]->loop->preheader] = joins[1]->loop->preheader;
            if (!branch_alike(matching, joins[0], joins[1], [&](const Block *block, int side) {
                    return joins[side]->loop->contains(block);
                }))
                return false;
        } else if (!branch_alike(matching, joins[0]->dominator, joins[1]->dominator,
                                 [&](const Block *block, int side) {
                                     return block->order > joins[side]->dominator->order &&
                                            block->order < joins[side]->order;
                                 })) {
            return false;
        }
        for (size_t k = 0; k < a->args.size(); k++) {
            size_t same = joins[1]->index_of(matching[joins[0]->predecessors[k]]);
            if (same == b->args.size() || !are_equal(a->args[k], b->args[same]))
                return false;
        }
        return true;
    }
};

} // namespace

bool are_equivalent(const Function &function, Value *a, Value *b, const Block *place,
                    bool in_one_expression)
{
    return CommonSubexpressions(function, place, in_one_expression).are_equal(a, b);
}

bool merge_common_subexpressions(Function &function)
{
    bool changed = false;
    vector<Value *> used; // phis and calls, by their first use
    std::set<const Value *> without_equivalent;
    for (Value *user : function.irreducible ? vector<Value *>() : function.values())
        for (size_t k = 0; k < user->args.size(); k++) {
            Value *&arg = user->args[k];
            const Block *place = user->op == Op::phi ? user->block->predecessors[k] : user->block;
            if ((arg->op != Op::phi && arg->op != Op::call) || without_equivalent.count(arg) ||
                (arg->op == Op::phi && is_header(arg->block) &&
                 arg->block->loop->contains(place)) ||
                place->order > user->block->order)
                continue;
            auto equivalent =
                std::find_if(used.end() - std::min<long>((long)used.size(), CANDIDATES_BACK),
                             used.end(), [&](Value *earlier) {
                                 // Within a block, `precedes` takes the longest.
                                 return dominates(earlier->block, arg->block) &&
                                        are_equivalent(function, earlier, arg, place) &&
                                        precedes(earlier, arg);
                             });
            changed |= equivalent != used.end();
            if (equivalent != used.end()) {
                arg = *equivalent;
            } else {
                without_equivalent.insert(arg);
                used.push_back(arg);
            }
        }
    return changed;
}

} // namespace offload
