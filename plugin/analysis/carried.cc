// Recognises reductions by the chain of values that grows from a header phi.  No spelling matters:
// only that nothing but the next value depends on the current one, and that it does so in one way.
#include "analysis/carried.h"

#include "analysis/chain.h"
#include "ir/alias.h"
#include "ir/library.h"
#include "ir/sources.h"

namespace offload {
namespace {

// Whether `test` has the outcome whenever `whole` has `whole_outcome`.
bool implies(const Value *whole, bool whole_outcome, const Value *test, bool outcome)
{
    if (whole == test)
        return whole_outcome == outcome;
    return whole->is(Op::binary, whole_outcome ? BIT_AND_EXPR : BIT_IOR_EXPR) &&
           any_of(whole->args,
                  [&](Value *part) { return implies(part, whole_outcome, test, outcome); });
}

class Classifier : public Chain {
public:
    using Chain::Chain;

    // Values that are assigned only where this variable's tests say.
    vector<Value *> tainted;

    Carried classify()
    {
        grow();
        Carried found = result;
        if (strays.empty() && (tests.empty() ? is_plain() : is_extremum()) && has_one_order()) {
            result.role = Role::combined;
            return result;
        }
        tainted.clear();
        if (auto logical = as_logical(users, result.phi))
            return *logical;
        found.use = !strays.empty() ? strays[0] : !tests.empty() ? tests[0] : found.chain.back();
        found.feeds_itself = reaches_next();
        return found;
    }

private:
    vector<Value *> tests, strays; // comparisons of the variable, and its other uses
    std::set<offload_combiner> steps;

    bool is_branched_on(const Value *value) const
    {
        return any_of(loop->blocks, [&](Block *block) { return block->test == value; });
    }

    void grow()
    {
        result.chain = {result.phi};
        for (size_t k = 0; k < result.chain.size(); k++) {
            Value *member = result.chain[k];
            if (is_branched_on(member))
                strays.push_back(member);
            for (Value *user : users_of(member)) {
                size_t position =
                    std::find(user->args.begin(), user->args.end(), member) - user->args.begin();
                auto step = combiner_of(user, position);
                bool joins = step || keeps_variable(user, result.phi->type) ||
                             (is_choice(user, position) &&
                              (user->block != loop->header || user == result.phi));
                if (step)
                    steps.insert(*step);
                if (!joins)
                    (user->op == Op::compare ? tests : strays).push_back(user);
                else if (!in_chain(user))
                    result.chain.push_back(user);
            }
        }
    }

    bool reaches_next() const
    {
        std::set<const Value *> seen;
        std::function<bool(Value *, bool)> leads = [&](Value *value, bool computed) {
            if (value == result.phi)
                return computed;
            if (!loop->contains(value) || value->block == loop->header ||
                !seen.insert(value).second)
                return false;
            for (size_t k = value->op == Op::select; k < value->args.size(); k++)
                if (leads(value->args[k], computed || !is_choice(value, k)))
                    return true;
            return false;
        };
        return leads(loop->next(result.phi), false);
    }

    bool steps_are_sound() const
    {
        return all_of(result.chain, [&](Value *member) {
            return member->op == Op::phi || member->op == Op::select ||
                   std::count_if(member->args.begin(), member->args.end(),
                                 [&](Value *arg) { return in_chain(arg); }) == 1;
        });
    }

    // s += e and the like, or assignments alone.
    bool is_plain()
    {
        if (steps.size() > 1 || !steps_are_sound())
            return false;
        result.combiner = steps.empty() ? OFFLOAD_LAST : *steps.begin();
        return steps.empty() || result.assignments().empty();
    }

    // If the value is the one that the test compares, and is assigned under it: as what combiner.
    std::optional<offload_combiner> guard_by(const Value *test, const Value *user, size_t position)
    {
        size_t old = in_chain(test->args[1]);
        const Block *place =
            user->op == Op::phi ? user->block->predecessors[position] : user->block;
        for (bool outcome : {true, false}) {
            bool guards =
                user->op == Op::select && implies(user->args[0], position == 1, test, outcome);
            for (const Block *block : loop->blocks)
                for (bool taken : {true, false})
                    guards |= block->test && implies(block->test, taken, test, outcome) &&
                              is_under(block, taken, place);
            if (guards && is_same_quantity(test->args[1 - old], user->args[position])) {
                result.takes_nan |= holds_for_nan(test, outcome);
                return extremum_of(test, old, outcome);
            }
        }
        return {};
    }

    const Value *unconverted(const Value *member) const
    {
        while (member->op == Op::convert && in_chain(member))
            member = member->args[0];
        return member;
    }

    // Whether the operand is the value that the test saw, or one that the test put in its place. In
    // `if (a < m) m = a; else if (b < m) m = b;` whether b counts depends on what came before.
    bool is_old_or_better(const Value *test, const Value *user, size_t position)
    {
        if (!in_chain(user->args[position]))
            return guard_by(test, user, position).has_value();
        const Value *member = unconverted(user->args[position]);
        if (member == unconverted(test->args[in_chain(test->args[1])]))
            return true;
        if (member->op == Op::phi && is_header(member->block))
            return false;
        for (size_t k = member->op == Op::select; k < member->args.size(); k++)
            if (!is_old_or_better(test, member, k))
                return false;
        return true;
    }

    // Notes what a condition that depends on the variable decides.  False if that is more than
    // whether the tested value is assigned, with others beside it.
    bool trace_condition(const Value *test, const Value *condition)
    {
        for (Value *user : users_of(condition)) {
            if (user->op != Op::select || user->args[1] == condition ||
                user->args[2] == condition) {
                if (user->type != bool_type() || user->op != Op::binary ||
                    !trace_condition(test, user))
                    return false;
            } else if (!in_chain(user)) {
                tainted.push_back(user);
            } else if (!is_old_or_better(test, user, 1) || !is_old_or_better(test, user, 2)) {
                return false;
            }
        }
        for (Block *branch : loop->blocks) {
            if (branch->test != condition)
                continue;
            Controlled controlled = controlled_by(branch, loop);
            if (!controlled.join || contains(controlled.blocks, branch))
                return false;
            if (any_of(controlled.blocks,
                       [](Block *block) { return any_of(block->values, has_visible_effect); }))
                return false;
            for (Value *phi : phis_decided(branch, controlled)) {
                if (!in_chain(phi))
                    tainted.push_back(phi);
                for (size_t k = 0; in_chain(phi) && k < phi->args.size(); k++)
                    if (Block *from = controlled.join->predecessors[k];
                        (from == branch || contains(controlled.blocks, from)) &&
                        !is_old_or_better(test, phi, k))
                        return false;
            }
        }
        return true;
    }

    // if (e < m) { m = e; ... }
    bool is_extremum()
    {
        std::set<offload_combiner> found;
        for (auto [user, position] : result.assignments()) {
            std::optional<offload_combiner> guard;
            for (size_t k = 0; k < tests.size() && !guard && user != result.phi; k++)
                guard = guard_by(tests[k], user, position);
            if (!guard)
                return false;
            found.insert(*guard);
        }
        if (found.size() != 1 || !steps.empty() || !all_of(tests, [&](Value *test) {
                return in_chain(test->args[0]) != in_chain(test->args[1]) &&
                       trace_condition(test, test);
            }))
            return false;
        result.combiner = *found.begin();
        result.takes_ties =
            result.combiner == OFFLOAD_LAST_MIN || result.combiner == OFFLOAD_LAST_MAX;
        if (tainted.empty())
            result.combiner =
                result.combiner == OFFLOAD_FIRST_MIN || result.combiner == OFFLOAD_LAST_MIN
                    ? OFFLOAD_MIN
                    : OFFLOAD_MAX;
        return true;
    }

    // Whether the variable's bits count as unsigned in this member.
    bool is_seen_unsigned(const Value *member) const
    {
        if (TYPE_UNSIGNED(member->type) ||
            TYPE_PRECISION(member->type) == TYPE_PRECISION(result.type))
            return TYPE_UNSIGNED(member->type);
        return is_seen_unsigned(member->op == Op::convert ? member->args[0] : result.phi);
    }

    // C compares an int with an unsigned as unsigned, so partial results must be combined likewise.
    bool has_one_order()
    {
        tree own = result.phi->type;
        vector<Value *> &comparisons = result.comparisons = tests;
        for (Value *member : result.chain)
            if (member->code == MIN_EXPR || member->code == MAX_EXPR)
                comparisons.push_back(member);
        if (!is_integer(own) || comparisons.empty())
            return true;
        std::set<bool> orders;
        for (const Value *comparison : comparisons) {
            size_t old = in_chain(comparison->args[1]);
            const Value *other = comparison->args[1 - old];
            orders.insert(is_seen_unsigned(comparison->args[old]));
            result.may_truncate |=
                TYPE_PRECISION(other->type) > TYPE_PRECISION(own) && !fits_type(other, own);
        }
        result.type = build_nonstandard_integer_type(TYPE_PRECISION(own), *orders.begin());
        return orders.size() == 1;
    }
};

// Whether two variables are assigned in the same places.
bool are_assigned_together(const Carried &a, const Carried &b)
{
    auto places = [](const Carried &variable) {
        std::set<std::pair<int, size_t>> all;
        for (auto [user, position] : variable.assignments())
            all.insert({user->op == Op::phi ? -user->block->id : user->args[0]->id, position});
        return all;
    };
    return places(a) == places(b);
}

// Everything else that a key's tests decide must be a payload.
void attach_payloads(Carried &key, const vector<Value *> &tainted, vector<Carried> &all)
{
    auto owner = [&](Value *value) {
        return std::find_if(all.begin(), all.end(), [&](const Carried &other) {
            return other.role == Role::combined && contains(other.chain, value) &&
                   (other.combiner == OFFLOAD_LAST || other.key == key.phi) &&
                   are_assigned_together(key, other);
        });
    };
    for (Value *value : tainted) {
        if (owner(value) == all.end()) {
            key.role = Role::dependence;
            key.use = value;
            return;
        }
        owner(value)->key = key.phi;
        owner(value)->combiner = OFFLOAD_PAYLOAD;
    }
}

} // namespace

vector<Value *> phis_decided(const Block *branch, const Controlled &controlled)
{
    vector<Value *> phis = controlled.join->phis();
    erase_if(phis, [&](const Value *phi) {
        std::set<const Value *> choices;
        for (size_t k = 0; k < phi->args.size(); k++)
            if (Block *from = controlled.join->predecessors[k];
                from == branch || contains(controlled.blocks, from))
                choices.insert(phi->args[k]);
        return choices.size() == 1 && !contains(controlled.blocks, (*choices.begin())->block);
    });
    return phis;
}

bool is_choice(const Value *value, size_t position)
{
    return value->op == Op::phi || (value->op == Op::select && position > 0);
}

vector<std::pair<Value *, size_t>> Carried::assignments() const
{
    vector<std::pair<Value *, size_t>> found;
    const Loop *loop = phi->block->loop;
    for (Value *member : chain)
        for (size_t k = 0; k < member->args.size(); k++)
            if (is_choice(member, k) && !contains(chain, member->args[k]) &&
                (member != phi || phi->block->predecessors[k] == loop->latch))
                found.emplace_back(member, k);
    return found;
}

std::map<const Value *, Value *> shadow_chain(Function &function, const vector<Value *> &chain,
                                              Value *assigned)
{
    std::map<const Value *, Value *> shadows;
    for (Value *member : chain) {
        if (member->op == Op::phi) {
            shadows[member] = function.add_phi(member->block, assigned->type);
        } else if (member->op == Op::select) {
            Value *choice = shadows[member] = function.make(Op::select, assigned->type);
            choice->block = member->block;
            auto &values = member->block->values;
            values.insert(std::find(values.begin(), values.end(), member), choice);
        }
    }
    auto shadow_of = [&](const Value *value) {
        while (contains(chain, value) && !shadows.count(value))
            value = value->args[0]; // a conversion
        return shadows.count(value) ? shadows[value] : assigned;
    };
    for (Value *member : chain)
        for (size_t k = 0; shadows.count(member) && k < member->args.size(); k++)
            shadows[member]->args.push_back(
                member->op == Op::select && k == 0 ? member->args[0] : shadow_of(member->args[k]));
    for (Value *member : chain)
        shadows.emplace(member, shadow_of(member));
    return shadows;
}

std::optional<offload_combiner> combiner_of(const Value *operation, size_t position)
{
    static const std::map<tree_code, offload_combiner> by_code = {
        {PLUS_EXPR, OFFLOAD_SUM},        {MULT_EXPR, OFFLOAD_PRODUCT},
        {MIN_EXPR, OFFLOAD_MIN},         {MAX_EXPR, OFFLOAD_MAX},
        {BIT_AND_EXPR, OFFLOAD_BIT_AND}, {BIT_IOR_EXPR, OFFLOAD_BIT_OR},
        {BIT_XOR_EXPR, OFFLOAD_BIT_XOR}};
    if (operation->op == Op::binary && by_code.count(operation->code))
        return by_code.at(operation->code);
    if (operation->op == Op::binary && position == 0 &&
        (operation->code == MINUS_EXPR || operation->code == RDIV_EXPR))
        return operation->code == MINUS_EXPR ? OFFLOAD_SUM : OFFLOAD_PRODUCT;
    string name = operation->op == Op::library ? operation->library->device_name : "";
    if (name == "fmin" || name == "fminf")
        return OFFLOAD_FMIN;
    if (name == "fmax" || name == "fmaxf")
        return OFFLOAD_FMAX;
    if ((name == "fma" || name == "fmaf") && position == 2)
        return OFFLOAD_SUM;
    return {};
}

bool keeps_variable(const Value *conversion, tree type)
{
    return conversion->op == Op::convert && is_real(conversion->type) == is_real(type) &&
           is_pointer(conversion->type) == is_pointer(type) &&
           TYPE_PRECISION(conversion->type) >= TYPE_PRECISION(type);
}

bool is_same_quantity(const Value *a, const Value *b)
{
    auto bare = [](const Value *value) {
        while (value->op == Op::convert &&
               (is_real(value->type) || !is_real(value->args[0]->type)) &&
               TYPE_PRECISION(value->type) >= TYPE_PRECISION(value->args[0]->type))
            value = value->args[0];
        return value;
    };
    // A double is compared with a float variable, and rounded when it is assigned.
    return bare(a) == bare(b) ||
           (b->op == Op::convert && is_real(b->type) && bare(b->args[0]) == bare(a));
}

bool fits_type(const Value *operand, tree type)
{
    if (as_integer(operand))
        return int_fits_type_p(operand->node, type);
    if (operand->op != Op::convert || !is_integer(operand->args[0]->type))
        return false;
    tree from = operand->args[0]->type;
    return (int_fits_type_p(TYPE_MIN_VALUE(from), type) &&
            int_fits_type_p(TYPE_MAX_VALUE(from), type)) ||
           fits_type(operand->args[0], type);
}

bool holds_for_nan(const Value *test, bool outcome)
{
    tree_code code = test->code;
    return HONOR_NANS(test->args[0]->type) && outcome == (code == UNLT_EXPR || code == UNLE_EXPR ||
                                                          code == UNGT_EXPR || code == UNGE_EXPR);
}

std::optional<offload_combiner> extremum_of(const Value *test, size_t old_position, bool outcome)
{
    tree_code relation =
        old_position ? test->code : swap_tree_comparison(test->code); // new against old
    switch (outcome ? relation : invert_tree_comparison(relation, false)) {
    case LT_EXPR:
    case UNLT_EXPR:
        return OFFLOAD_FIRST_MIN;
    case LE_EXPR:
    case UNLE_EXPR:
        return OFFLOAD_LAST_MIN;
    case GT_EXPR:
    case UNGT_EXPR:
        return OFFLOAD_FIRST_MAX;
    case GE_EXPR:
    case UNGE_EXPR:
        return OFFLOAD_LAST_MAX;
    default:
        return {};
    }
}

bool is_position(const Value *phi)
{
    return any_of(sources(phi, [](const Value *value) { return is_choice(value, 1); }),
                  [](const Value *value) { return value->op == Op::position; });
}

bool is_counter(ScalarEvolution &evolution, Value *phi, const Loop *loop)
{
    auto progression = evolution.progression(phi, loop);
    return progression && !evolution.is_from_data(progression->step);
}

vector<Carried> classify_carried(const Function &function, ScalarEvolution &evolution,
                                 const Loop *loop)
{
    Users users = find_users(function);
    vector<Carried> all, ordered;
    vector<vector<Value *>> tainted;
    for (Value *phi : loop->header->phis()) {
        Classifier classifier(users, phi);
        all.push_back(is_counter(evolution, phi, loop) ? Carried{phi, Role::counter}
                                                       : classifier.classify());
        tainted.push_back(classifier.tainted);
    }
    for (size_t k = 0; k < all.size(); k++)
        if (all[k].role == Role::combined)
            attach_payloads(all[k], tainted[k], all);
    for (const Carried &variable : all) {
        if (!variable.key)
            ordered.push_back(variable);
        std::copy_if(all.begin(), all.end(), back_inserter(ordered),
                     [&](const Carried &other) { return other.key == variable.phi; });
    }
    return ordered;
}

} // namespace offload
