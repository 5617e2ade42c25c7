// Recognises && and || reductions, whose tests C turns into branches.  Such a variable has a value
// that absorbs: once it holds that, every path through the loop leaves it so.
#include "analysis/chain.h"
#include "ir/alias.h"

namespace offload {
namespace {

class Logical : public Chain {
public:
    using Chain::Chain;

    std::optional<Carried> recognise(offload_combiner logic)
    {
        result.chain = {result.phi};
        for (size_t k = 0; k < result.chain.size(); k++) {
            vector<Value *> next = users_of(result.chain[k]);
            for (Block *branch : loop->blocks) {
                if (branch->test != result.chain[k])
                    continue;
                Controlled controlled = controlled_by(branch, loop);
                if (!controlled.join || any_of(controlled.blocks, [](Block *b) {
                        return any_of(b->values, has_visible_effect);
                    }))
                    return {};
                for (Value *phi : phis_decided(branch, controlled))
                    next.push_back(phi);
            }
            for (Value *value : next)
                if (!in_chain(value))
                    result.chain.push_back(value);
        }
        absorbing = logic == OFFLOAD_ANY;
        if (!all_of(result.chain, [&](Value *value) { return is_logical_step(value); }) ||
            !in_chain(loop->next(result.phi)) || !stays_absorbed())
            return {};
        result.role = Role::combined;
        result.combiner = logic;
        return result;
    }

private:
    bool absorbing = false; // the value that absorbs: false for &&, true for ||
    // In a trip that starts with that value: the members' truth, and the edges that it may take.
    std::map<const Value *, std::optional<bool>> truths;
    std::set<std::pair<const Block *, const Block *>> edges;

    std::optional<bool> truth(const Value *value)
    {
        return as_integer(value) ? std::optional(as_integer(value) != 0) : truths[value];
    }

    bool absorbs_on_edges(const Value *phi)
    {
        for (size_t k = 0; k < phi->args.size(); k++)
            if (edges.count({phi->block->predecessors[k], phi->block}) &&
                truth(phi->args[k]) != absorbing)
                return false;
        return true;
    }

    std::optional<bool> evaluate(const Value *value)
    {
        auto of = [&](size_t k) { return truth(value->args[k]); };
        if (value->op == Op::phi)
            return absorbs_on_edges(value) ? std::optional(absorbing) : std::nullopt;
        if (value->op == Op::select)
            return of(0) ? of(*of(0) ? 1 : 2) : of(1) == of(2) ? of(1) : std::nullopt;
        if (value->op == Op::binary) {
            bool decisive = value->code == BIT_IOR_EXPR;
            return of(0) == decisive || of(1) == decisive ? std::optional(decisive) : std::nullopt;
        }
        bool negates = value->op == Op::unary || value->code == EQ_EXPR;
        return of(0) ? std::optional(*of(0) != negates) : std::nullopt;
    }

    // One pass in order, which takes a header's phi to keep its first value, and then confirms
    // that.
    bool stays_absorbed()
    {
        std::set<const Block *> reached = {loop->header};
        for (const Block *block : loop->blocks) {
            for (const Value *value : block->values)
                if (in_chain(value))
                    truths[value] = evaluate(value);
            auto known = block->test ? truth(block->test) : std::nullopt;
            for (size_t k = 0; reached.count(block) && k < block->successors.size(); k++)
                if (!known || *known == (k == 0)) {
                    reached.insert(block->successors[k]);
                    edges.emplace(block, block->successors[k]);
                }
        }
        return all_of(result.chain, [&](const Value *member) {
            return member->op != Op::phi || !truth(member) || absorbs_on_edges(member);
        });
    }

    bool is_truth_value(const Value *value, int depth = 0) const
    {
        if (in_chain(value) || value->type == bool_type() || as_integer(value) == 0 ||
            as_integer(value) == 1)
            return true;
        return depth < 8 && (value->op == Op::convert || value->op == Op::phi) &&
               all_of(value->args, [&](Value *arg) { return is_truth_value(arg, depth + 1); });
    }

    bool is_logical_step(const Value *value) const
    {
        if (!is_integer(value->type) || (value->block == loop->header && value != result.phi))
            return false;
        if (value->op == Op::compare)
            return (value->code == EQ_EXPR || value->code == NE_EXPR) &&
                   as_integer(value->args[1]) == 0;
        bool fits = value->op == Op::phi || value->op == Op::select || value->op == Op::convert ||
                    value->code == BIT_AND_EXPR || value->code == BIT_IOR_EXPR ||
                    (value->code == BIT_NOT_EXPR && value->type == bool_type());
        return fits && (value == result.phi ||
                        all_of(value->args, [&](Value *arg) { return is_truth_value(arg); }));
    }
};

} // namespace

std::optional<Carried> as_logical(const Users &users, Value *phi)
{
    auto all = Logical(users, phi).recognise(OFFLOAD_ALL);
    return all ? all : Logical(users, phi).recognise(OFFLOAD_ANY);
}

} // namespace offload
