// A value is upward-exposed if it may be the one that the iteration found in the variable.  The
// search for a upward-exposed use leaves out paths that cannot be taken:
//
//     if (c) t = e;  ...  if (c) use(t);            the tests agree
//     for (j = 0; j < n; j++) t = e;  use(t);       n > 0 is checked at the launch
//     for (j = 0; ...) { if (j > 0) use(t); t = e; }
//
// Where only the data can tell, as after a search, the run checks, and is vetoed at an
// upward-exposed use.
#include "transform/exposed_uses.h"

#include "ir/graph.h"
#include "transform/verdict.h"

namespace offload {
namespace {

enum { MOST_STEPS = 5000 }; // of one search, which could otherwise take exponential time

bool is_logic(const Value *value)
{
    return value->type == bool_type() &&
           (value->is(Op::binary, BIT_AND_EXPR) || value->is(Op::binary, BIT_IOR_EXPR));
}

bool hands_on(const Value *user, const Value *value)
{
    return user->op == Op::phi || user->op == Op::convert ||
           (user->op == Op::select && user->args[0] != value);
}

// The variable's phi and all that `follows` leads to from there, within one iteration.
template <class Test> vector<Value *> spread(Nest &nest, Value *phi, Test follows)
{
    auto users = find_users(nest.function);
    vector<Value *> found = {phi};
    for (size_t k = 0; k < found.size(); k++)
        for (Value *user : users[found[k]])
            if (nest.loop()->contains(user) && follows(user, found[k]) && !contains(found, user) &&
                !(user->op == Op::phi && user->block == nest.loop()->header))
                found.push_back(user);
    return found;
}

// The outcomes of tests along one path.
struct Path {
    std::map<const Value *, bool> outcomes;

    // Each returns false if the path has become impossible.
    bool assume(const Value *test, bool outcome)
    {
        for (auto [other, known] : outcomes)
            if (test->op == Op::compare && other->op == Op::compare && test->args == other->args &&
                test->code == invert_tree_comparison(other->code, is_real(test->args[0]->type)) &&
                known == outcome)
                return false;
        if (outcomes.emplace(test, outcome).first->second != outcome)
            return false;
        return !is_logic(test) || (test->code == BIT_AND_EXPR) != outcome ||
               all_of(test->args, [&](Value *part) { return assume(part, outcome); });
    }

    bool take(const Block *from, const Block *to)
    {
        return !from->test || assume(from->test, from->successors[0] == to);
    }

    bool reach(const Block *block)
    {
        for (; block; block = block->dominator)
            if (block->predecessors.size() == 1 && !take(block->predecessors[0], block))
                return false;
        return true;
    }

    bool allows_first_trip(const Loop *loop) const
    {
        return all_of(outcomes, [&](const auto &entry) {
            const Value *test = entry.first;
            if (test->op != Op::compare || !is_integer(test->args[0]->type) ||
                test->args[0]->op != Op::phi || test->args[0]->block != loop->header ||
                loop->initial(test->args[0]) != test->args[1])
                return true;
            return entry.second ==
                   (test->code == EQ_EXPR || test->code == LE_EXPR || test->code == GE_EXPR);
        });
    }
};

class ExposureSearch {
public:
    Conditions conditions;
    vector<std::pair<Value *, Value *>>
        exposed_uses; // the user, or null for a choice, and the value

    ExposureSearch(Nest &nest, Value *phi) : nest(nest), phi(phi)
    {
        // These may have been moved out of a branch, so only what they lead to counts as a use.
        derived = spread(nest, phi, [](const Value *user, const Value *value) {
            return hands_on(user, value) || user->op == Op::select || user->op == Op::compare ||
                   user->op == Op::unary || is_logic(user);
        });
        // The variable may keep its old value, but nothing else about the new one may depend on it.
        vector<Value *> kept = as_last_value(nest, phi).chain;
        for (Value *member : kept)
            for (size_t k = 0; k < member->args.size(); k++)
                if (!contains(kept, member->args[k]) || (member->op == Op::select && k == 0))
                    examine(nullptr, member->args[k],
                            member->op == Op::phi ? member->block->predecessors[k] : member->block);
        for (Block *block : nest.loop()->blocks) {
            for (Value *user : block->values)
                for (Value *arg : contains(derived, user) ? vector<Value *>() : user->args)
                    examine(user, arg, user->op == Op::phi ? nest.loop()->latch : block);
            examine(nullptr, block->test, block);
        }
    }

private:
    Nest &nest;
    Value *phi;
    vector<Value *> derived;
    std::set<const Value *> unrolling; // inner loops' phis whose earlier trips are being searched
    int steps = 0;

    void examine(Value *user, Value *value, const Block *place)
    {
        Path path;
        steps = 0;
        if (contains(derived, value) && path.reach(place) && is_exposed(value, place, path))
            exposed_uses.emplace_back(user, value);
    }

    bool is_exposed_if(const Value *test, bool outcome, Value *value, const Block *place, Path path)
    {
        return path.assume(test, outcome) && is_exposed(value, place, path);
    }

    bool is_exposed_in_loop(Value *value, const Block *place, Path path)
    {
        const Loop *loop = value->block->loop;
        const Count &count = nest.evolution().count(loop);
        if (!loop->latch || !loop->preheader)
            return true;
        bool has_run = !loop->contains(place) && !loop->has_other_exits && count.known &&
                       nest.evolution().is_fixed(count.trips());
        bool may_be_first = path.allows_first_trip(loop);
        for (auto at = path.outcomes.begin(); at != path.outcomes.end();)
            at = loop->contains(at->first) ? path.outcomes.erase(at) : std::next(at);
        if (may_be_first && is_exposed(loop->initial(value), loop->preheader, path)) {
            if (!has_run)
                return true;
            conditions.add({{count.trips() - 1}, {}});
        }
        if (!unrolling.insert(value).second)
            return false;
        bool exposed = is_exposed(loop->next(value), loop->latch, path);
        unrolling.erase(value);
        return exposed;
    }

    bool is_exposed(Value *value, const Block *place, const Path &path)
    {
        if (!contains(derived, value))
            return false;
        if (value == phi || ++steps > MOST_STEPS)
            return true;
        const vector<Value *> &args = value->args;
        Block *block = value->block;
        if (value->op == Op::select)
            return is_exposed(args[0], block, path) ||
                   is_exposed_if(args[0], true, args[1], block, path) ||
                   is_exposed_if(args[0], false, args[2], block, path);
        if (bool matters = value->code == BIT_AND_EXPR; is_logic(value))
            return is_exposed_if(args[0], matters, args[1], block, path) ||
                   (contains(derived, args[1])
                        ? is_exposed(args[0], block, path)
                        : is_exposed_if(args[1], matters, args[0], block, path));
        if (value->op != Op::phi)
            return any_of(args, [&](Value *arg) { return is_exposed(arg, block, path); });
        if (is_header(block))
            return is_exposed_in_loop(value, place, path);
        for (size_t k = 0; k < args.size(); k++)
            if (Path branch = path; branch.take(block->predecessors[k], block) &&
                                    branch.reach(block->predecessors[k]) &&
                                    is_exposed(args[k], block->predecessors[k], branch))
                return true;
        return false;
    }
};

// Whether the use has the look of a correct program's, and not of a value that is carried forward.
bool is_worth_checking(const Nest &nest, const Carried &variable, const Value *user)
{
    auto assignments = variable.assignments();
    bool in_inner_loop = any_of(assignments, [&](const auto &assignment) {
        return assignment.first->block->loop != nest.loop();
    });
    if (in_inner_loop) // a search, whose result is used after it
        return all_of(assignments, [&](const auto &assignment) {
            const Loop *loop = assignment.first->block->loop;
            return loop == nest.loop() || !loop->contains(user);
        });
    // Cases that are meant to cover everything, since the variable has no value before the loop.
    return assignments.size() > 1 && nest.loop()->initial(variable.phi)->op == Op::undefined;
}

} // namespace

bool rule_out_exposed_uses(Nest &nest, const Carried &variable)
{
    ExposureSearch search(nest, variable.phi);
    vector<Value *> chain = spread(nest, variable.phi, hands_on);
    if (!all_of(search.exposed_uses, [&](const auto &use) {
            return nest.request.may_speculate() && !variable.feeds_itself && use.first &&
                   use.first->op != Op::phi && contains(chain, use.second) &&
                   is_worth_checking(nest, variable, use.first);
        }))
        return false;
    nest.required.add(search.conditions);
    if (search.exposed_uses.empty())
        return true;
    Function &function = nest.function;
    auto fresh = shadow_chain(function, chain, function.integer(bool_type(), 1));
    fresh[variable.phi]->replacement = function.integer(bool_type(), 0);
    for (auto [user, value] : search.exposed_uses)
        veto_unless(nest, fresh[value], user,
                    "an iteration reads the value of '" + variable.phi->name +
                        "' that an earlier one wrote");
    function.apply_replacements();
    return true;
}

Carried as_last_value(Nest &nest, Value *phi)
{
    vector<Value *> chain = {phi},
                    copies = spread(nest, phi, [&](const Value *user, const Value *value) {
                        return hands_on(user, value) &&
                               (user->op != Op::convert || keeps_variable(user, phi->type));
                    });
    for (size_t k = 0; k < chain.size(); k++)
        for (Value *arg : chain[k]->args)
            if (contains(copies, arg) && !contains(chain, arg))
                chain.push_back(arg);
    return {phi, Role::combined, OFFLOAD_LAST, chain};
}

} // namespace offload
