// Follows a loaded value through data and control dependences.
#include "analysis/flow.h"

#include "analysis/chain.h"
#include "ir/alias.h"
#include "ir/library.h"
#include "ir/sources.h"

namespace offload {
namespace {

bool only_computes(const Value *value)
{
    return (value->op >= Op::unary && value->op <= Op::subscript) ||
           (value->op == Op::library && value->library->effects.empty());
}

class Tracer {
public:
    Tracer(ScalarEvolution &evolution, const Users &users, Value *load,
           const vector<Value *> &stores)
        : evolution(evolution), users(users), load(load), stores(stores)
    {
    }

    std::optional<Flow> trace()
    {
        flow.steps = {load};
        for (size_t k = 0; k < flow.steps.size(); k++) {
            Value *step = flow.steps[k];
            if (!all_of(users_of(step), [&](Value *user) { return follow(step, user); }) ||
                !all_of(evolution.function.blocks,
                        [&](Block *block) { return block->test != step || follow(block); }))
                return {};
        }
        return flow;
    }

private:
    ScalarEvolution &evolution;
    const Users &users;
    Value *load;
    const vector<Value *> &stores;
    Flow flow;

    vector<Value *> users_of(const Value *value) const
    {
        return users.count(value) ? users.at(value) : vector<Value *>();
    }

    bool add_step(Value *value)
    {
        if (!flow.has(value))
            flow.steps.push_back(value);
        return only_computes(value) || (value->op == Op::phi && !is_carried_to(value, load));
    }

    bool follow(const Value *step, Value *user)
    {
        return contains(stores, user) ? user->args[0] != step : add_step(user);
    }

    bool follow(Block *branch)
    {
        Controlled controlled = branch->loop ? controlled_by(branch, branch->loop) : Controlled{};
        if (!controlled.join || contains(controlled.blocks, branch))
            return false;
        flow.branches.push_back(branch);
        for (const Block *block : controlled.blocks)
            for (Value *value : block->values)
                if (has_visible_effect(value) && !contains(stores, value) && !add_companion(value))
                    return false;
        return all_of(phis_decided(branch, controlled), [&](Value *phi) {
            return is_position(phi) || add_flag(phi, controlled) || add_step(phi);
        });
    }

    // Whichever iteration makes the store, its companion then goes to the same place.
    bool add_companion(Value *other)
    {
        if (stores.size() != 1 || other->block != stores[0]->block || other->op != Op::store ||
            !is_uniform(evolution, other->args[1]))
            return false;
        auto moving_part = [&](Value *store) {
            Poly address = evolution.at(store->args[0], store->block), moving;
            for (const auto &[monomial, factor] : address.terms)
                if (!all_of(monomial, [&](int k) { return evolution.is_fixed(Poly::of_atom(k)); }))
                    moving.add_term(monomial, factor);
            return moving;
        };
        Poly own = moving_part(stores[0]), its = moving_part(other);
        flow.has_companions = true;
        return its == 0 || (own != 0 && own * its.content() == its * own.content());
    }

    // A variable to which the loop assigns one value, here only along with the store.
    bool add_flag(Value *phi, const Controlled &controlled)
    {
        const Loop *outer = evolution.function.is_region ? evolution.function.loops[0] : nullptr;
        vector<Value *> chain = {phi};
        std::set<Value *> assigned;
        const Value *header = nullptr;
        auto join = [&](Value *value) {
            if (!contains(chain, value))
                chain.push_back(value);
        };
        for (size_t k = 0; outer && k < chain.size(); k++) {
            Value *member = chain[k];
            header = member->block == outer->header ? member : header;
            for (size_t m = member->op == Op::select; m < member->args.size(); m++)
                if (Value *arg = member->args[m]; arg->op == Op::phi || arg->op == Op::select)
                    join(arg);
                else if (member != header || arg != outer->initial(member))
                    assigned.insert(arg);
            for (Value *user : users_of(member))
                if (user->op == Op::phi || (user->op == Op::select && user->args[0] != member))
                    join(user);
                else if (user->op != Op::output)
                    return false;
            if (any_of(outer->blocks, [&](Block *block) { return block->test == member; }))
                return false;
        }
        if (!header || stores.size() != 1 || assigned.size() != 1 ||
            !is_uniform(evolution, *assigned.begin()))
            return false;
        for (const Value *member : chain)
            for (size_t k = 0; k < member->args.size(); k++) {
                const Block *from =
                    member->op == Op::phi ? member->block->predecessors[k] : member->block;
                bool is_decided = contains(controlled.blocks, from) || from == flow.branches.back();
                bool is_with_store = member->op == Op::phi && !from->test &&
                                     from->dominator == stores[0]->block && !stores[0]->block->test;
                if (is_decided && assigned.count(member->args[k]) && !is_with_store &&
                    !(member->op == Op::phi && from == stores[0]->block && !from->test))
                    return false;
            }
        flow.flags.insert(header);
        return true;
    }
};

bool add_guards(const Flow &flow, const Value *test, bool outcome, vector<Guard> &guards)
{
    if (!flow.has(test))
        return true;
    if (test->is(Op::binary, outcome ? BIT_AND_EXPR : BIT_IOR_EXPR) && test->type == bool_type())
        return all_of(test->args,
                      [&](Value *part) { return add_guards(flow, part, outcome, guards); });
    guards.emplace_back(test, outcome);
    return test->op != Op::binary || all_of(test->args, [&](Value *arg) { return flow.has(arg); });
}

} // namespace

bool is_uniform(ScalarEvolution &evolution, Value *value)
{
    return all_of(sources(value, only_computes), [&](const Value *source) {
        return source->op == Op::constant || source->op == Op::input || only_computes(source) ||
               (source->op == Op::load && evolution.fixed_load(const_cast<Value *>(source)));
    });
}

std::optional<vector<Guard>> Flow::guards_of(const Value *store) const
{
    vector<Guard> guards;
    for (const Block *branch : branches) {
        bool outcome = is_under(branch, true, store->block);
        if (!is_under(branch, outcome, store->block) ||
            !add_guards(*this, branch->test, outcome, guards))
            return {};
    }
    return guards;
}

std::optional<Flow> trace_flow(ScalarEvolution &evolution, const Users &users, Value *load,
                               const vector<Value *> &stores)
{
    return Tracer(evolution, users, load, stores).trace();
}

} // namespace offload
