// Recognises && and || reductions, whose tests C turns into branches.  Such a variable has a value
// that absorbs: once it holds that, every path through the loop leaves it so.
#include "analysis/web.h"
#include "ir/alias.h"

namespace offload {
namespace {

class Logical : public Web {
public:
    using Web::Web;

    std::optional<Carried> recognise(offload_combiner logic)
    {
        result.web = {result.phi};
        for (size_t k = 0; k < result.web.size(); k++) {
            vector<Value *> next = users_of(result.web[k]);
            for (Block *branch : loop->blocks) {
                if (branch->test != result.web[k])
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
                if (!in_web(value))
                    result.web.push_back(value);
        }
        std::set<const Value *> assumed;
        bool absorbing = logic == OFFLOAD_ANY;
        if (!all_of(result.web, [&](Value *value) { return is_logical_step(value); }) ||
            !in_web(loop->next(result.phi)) ||
            truth(loop->next(result.phi), absorbing, assumed) != absorbing)
            return {};
        result.role = Role::combined;
        result.combiner = logic;
        return result;
    }

private:
    // The truth of a value when the variable has the one that absorbs: false for &&, true for ||.
    std::optional<bool> truth(const Value *value, bool absorbing,
                              std::set<const Value *> &assumed) const
    {
        auto of = [&](size_t k) { return truth(value->args[k], absorbing, assumed); };
        if (auto constant = as_integer(value))
            return *constant != 0;
        if (value == result.phi)
            return absorbing;
        if (!in_web(value))
            return {};
        if (value->op == Op::convert || value->op == Op::compare)
            return value->code == EQ_EXPR && of(0) ? !*of(0) : of(0);
        if (value->op == Op::unary)
            return of(0) ? std::optional(!*of(0)) : std::nullopt;
        if (value->op == Op::binary) {
            bool decisive = value->code == BIT_IOR_EXPR;
            return of(0) == decisive || of(1) == decisive ? std::optional(decisive) : std::nullopt;
        }
        if (value->op == Op::select)
            return of(0) ? of(*of(0) ? 1 : 2) : of(1) == of(2) ? of(1) : std::nullopt;
        if (!assumed.insert(value).second)
            return absorbing;
        bool absorbs = true;
        for (size_t k = 0; k < value->args.size(); k++)
            absorbs = absorbs && (!is_reached(value->block->predecessors[k], absorbing, assumed) ||
                                  of(k) == absorbing);
        assumed.erase(value);
        return absorbs ? std::optional(absorbing) : std::nullopt;
    }

    bool is_reached(const Block *place, bool absorbing, std::set<const Value *> &assumed) const
    {
        std::set<const Block *> reached = {loop->header};
        for (const Block *block : loop->blocks) {
            if (block == place || !reached.count(block))
                continue;
            auto known = block->test && block->order < place->order
                             ? truth(block->test, absorbing, assumed)
                             : std::nullopt;
            for (size_t k = 0; k < block->successors.size(); k++)
                if (!known || *known == (k == 0))
                    reached.insert(block->successors[k]);
        }
        return reached.count(place);
    }

    bool is_truth_value(const Value *value, int depth = 0) const
    {
        if (in_web(value) || value->type == bool_type() || as_integer(value) == 0 ||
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
