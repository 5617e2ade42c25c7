// Gives a key of its own to a search that has only a position:
//
//     if (x[i] < x[at])                  if (x[i] < x[at0] && x[i] < key)
//         at = i;                 =>         key = x[i], at = i;
//
//     if (c && first < 0)                if (c && first0 < 0 && 1 > key)
//         first = i;              =>         key = 1, first = i;
//
// at0 and first0 are the values before the loop, and the key starts at the worst that it can hold.
// Failing that, x[at] and any other element at the position are carried beside it.
#include "transform/keys.h"

#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/library.h"
#include "transform/read_ahead.h"

namespace offload {
namespace {

class KeyMaker {
public:
    KeyMaker(Nest &nest, Value *phi) : nest(nest), function(nest.function), variable{phi}
    {
        Users users = find_users(function);
        variable.chain = {phi};
        for (size_t k = 0; k < variable.chain.size(); k++)
            for (Value *user : users[variable.chain[k]])
                if (nest.loop()->contains(user) && !contains(variable.chain, user) &&
                    (user->op == Op::phi
                         ? user->block != nest.loop()->header
                         : user->op == Op::select && user->args[0] != variable.chain[k]))
                    variable.chain.push_back(user);
        auto assignments = variable.assignments();
        if (assignments.size() != 1 || assignments[0].first == phi)
            return;
        auto [user, k] = assignments[0];
        assigned = user->args[k];
        place = user->op == Op::phi ? user->block->predecessors[k] : user->block;
        choice = assignments[0];
    }

    bool add_key()
    {
        if (assigned && variable.phi->type == bool_type() && as_integer(assigned))
            expand_tests();
        for (Value *test : assigned ? function.values() : vector<Value *>())
            if (test->op == Op::compare && nest.loop()->contains(test) &&
                (key_by_rank(test, 0) || key_by_rank(test, 1) || key_by_order(test)))
                return true;
        return assigned && carry_looked_up();
    }

private:
    Nest &nest;
    Function &function;
    Carried variable;
    Value *assigned = nullptr;         // the one value that the variable is given
    Block *place = nullptr;            // and where
    Value *member = nullptr;           // the variable as the test sees it
    std::pair<Value *, size_t> choice; // that assigns it

    // Whether the first cannot have its outcome unless the second has its own.
    static bool implies(const Value *whole, bool outcome, const Value *test, bool passes)
    {
        if (whole == test)
            return outcome == passes;
        return whole->is(Op::binary, outcome ? BIT_AND_EXPR : BIT_IOR_EXPR) &&
               any_of(whole->args,
                      [&](Value *part) { return implies(part, outcome, test, passes); });
    }

    bool is_assigned_only_if(const Value *test, bool passes) const
    {
        auto [user, k] = choice;
        if (user->op == Op::select && implies(user->args[0], k == 1, test, passes))
            return true;
        return any_of(nest.loop()->blocks, [&](const Block *branch) {
            return branch->test && any_of(vector{true, false}, [&](bool outcome) {
                       return implies(branch->test, outcome, test, passes) &&
                              is_under(branch, outcome, place);
                   });
        });
    }

    // A _Bool is its own test.  This makes it `found != 0`, as it would be for an int.
    void expand_tests()
    {
        Value *zero = function.integer(bool_type(), 0);
        for (Block *block : nest.loop()->blocks) {
            for (Value *user : vector<Value *>(block->values)) {
                if (user->args.empty() || !contains(variable.chain, user->args[0]))
                    continue;
                if (user->op == Op::select) {
                    user->args[0] = Inserter(function, user).compare(NE_EXPR, user->args[0], zero);
                } else if (user->is(Op::unary, BIT_NOT_EXPR)) {
                    user->op = Op::compare;
                    user->code = EQ_EXPR;
                    user->args.push_back(zero);
                }
            }
            if (contains(variable.chain, block->test))
                block->test = Inserter(function, block, variable.phi->location)
                                  .compare(NE_EXPR, block->test, zero);
        }
    }

    // By the promise, a write through another pointer does not change it.
    bool is_overwritten(const Value *load) const
    {
        Value *base = nest.evolution().base_of(load->args[0]);
        Poly start = nest.evolution().value(base);
        return base->op == Op::local || any_of(nest.accesses(), [&](const Access &access) {
                   return access.writes() && access.start == start;
               });
    }

    // Whether `fresh` is what `old` will be once the variable has been assigned.
    bool is_same_function(Value *old, Value *fresh)
    {
        if (contains(variable.chain, old)) {
            member = member ? member : old;
            return fresh == assigned && member == old;
        }
        if (old == fresh)
            return is_invariant(old);
        return old->block && fresh->block && old->op == fresh->op && old->code == fresh->code &&
               old->type == fresh->type && old->library == fresh->library &&
               old->args.size() == fresh->args.size() && is_computed(old) &&
               std::equal(old->args.begin(), old->args.end(), fresh->args.begin(),
                          [&](Value *a, Value *b) { return is_same_function(a, b); });
    }

    bool is_computed(const Value *value) const
    {
        return value->op == Op::load      ? !is_overwritten(value)
               : value->op == Op::library ? value->library->effects.empty()
                                          : value->op >= Op::unary && value->op <= Op::subscript;
    }

    bool is_invariant(Value *value) const
    {
        return !nest.loop()->contains(value) ||
               (is_computed(value) &&
                all_of(value->args, [&](Value *arg) { return is_invariant(arg); }));
    }

    // The value as it is for the variable's contents before the loop.
    Value *at_start(Value *value, const Inserter &at)
    {
        if (value == member)
            return nest.loop()->initial(variable.phi);
        if (!nest.loop()->contains(value))
            return value;
        Value *copy = function.copy(value, nullptr);
        for (Value *&arg : copy->args)
            arg = at_start(arg, at);
        return at.insert(copy);
    }

    // Makes `test` also ask that `rank` stands in the relation to the key.  `passes` is the test's
    // outcome under which the variable is assigned.
    void add_key(Value *test, bool passes, Value *rank, tree_code relation, tree worst)
    {
        auto keys = shadow_chain(function, variable.chain, rank);
        Block *header = nest.loop()->header;
        keys[variable.phi]->args[header->index_of(nest.loop()->preheader)] =
            function.constant(worst);
        keys[variable.phi]->name = variable.phi->name;
        Inserter at(function, test);
        vector<Value *> sides;
        for (Value *side : test->args)
            sides.push_back(side == rank ? rank : at_start(side, at));
        test->args = {at.compare(test->code, sides[0], sides[1]),
                      at.compare(passes ? relation : invert_tree_comparison(relation, false), rank,
                                 keys[member])};
        test->op = Op::binary;
        test->code = passes ? BIT_AND_EXPR : BIT_IOR_EXPR;
    }

    bool key_by_rank(Value *test, size_t old)
    {
        Value *rank = test->args[1 - old];
        tree_code relation = old ? test->code : swap_tree_comparison(test->code);
        // The key stands for the variable only while each assignment improves it.
        bool passes = is_assigned_only_if(test, true);
        if (!passes && (is_real(rank->type) || !is_assigned_only_if(test, false)))
            return false;
        relation = passes ? relation : invert_tree_comparison(relation, false);
        bool falls = relation == LT_EXPR || relation == LE_EXPR;
        member = nullptr;
        if ((!falls && relation != GT_EXPR && relation != GE_EXPR) || is_pointer(rank->type) ||
            rank == assigned || !is_same_function(test->args[old], rank) || !member)
            return false;
        tree worst =
            is_real(rank->type) ? build_real(rank->type, infinity()) : TYPE_MAX_VALUE(rank->type);
        if (!falls)
            worst = is_real(rank->type) ? const_unop(NEGATE_EXPR, rank->type, worst)
                                        : TYPE_MIN_VALUE(rank->type);
        add_key(test, passes, rank, relation, worst);
        return true;
    }

    // Whether it is the element that `old` will read, and every iteration can read it at its start.
    bool is_successor(const Access &old, const Access &fresh)
    {
        ScalarEvolution &evolution = nest.evolution();
        Poly index = evolution.index(nest.loop()),
             stride = fresh.offset.coefficient(*index.as_atom());
        member = nullptr;
        return fresh.value->op == Op::load && old.value != fresh.value &&
               is_same_function(old.value, fresh.value) && member == variable.phi &&
               stride.as_constant() &&
               evolution.is_fixed(fresh.start + fresh.offset - stride * index) &&
               can_recompute(evolution, nest.loop(), fresh.address);
    }

    // Its contents as the host reads them before the loop, or null.
    Value *first_element(const Access &old)
    {
        ScalarEvolution &evolution = nest.evolution();
        Poly own = evolution.unknown(variable.phi);
        Access first = old;
        first.offset = old.offset + old.offset.coefficient(*own.as_atom()) *
                                        (evolution.value(nest.loop()->initial(variable.phi)) - own);
        return evolution.is_fixed(first.start + first.offset) ? read_before_loop(nest, first)
                                                              : nullptr;
    }

    // Each element at the position becomes a variable, which is assigned with the position.
    bool carry_looked_up()
    {
        const Loop *loop = nest.loop();
        bool changed = false;
        for (const Access &old :
             nest.evolution().count(loop).known ? nest.accesses() : vector<Access>()) {
            auto fresh = std::find_if(
                nest.accesses().begin(), nest.accesses().end(), [&](const Access &other) {
                    return !old.value->replacement && is_successor(old, other);
                });
            auto may_change = [&](const Access &other) {
                return other.writes() && may_alias(other, old);
            };
            if (fresh == nest.accesses().end() || is_pointer(old.value->type) ||
                any_of(nest.accesses(), may_change) ||
                any_of(function.values(), [](Value *value) { return value->op == Op::call; }))
                continue;
            Value *first = first_element(old);
            if (!first)
                continue;
            require_readable(nest, *fresh);
            Inserter at = Inserter::at_start(function, loop->body, fresh->value->location);
            Value *element = function.copy(fresh->value, nullptr);
            element->args = {recompute(function, loop, at, fresh->address)};
            Value *key = shadow_chain(function, variable.chain, at.insert(element))[variable.phi];
            key->args[loop->header->index_of(loop->preheader)] = first;
            key->name = variable.phi->name;
            for (const Access &other : nest.accesses())
                if (other.value->op == Op::load && other.value->type == key->type &&
                    other.start == old.start &&
                    (other.offset == old.offset || other.offset == fresh->offset))
                    other.value->replacement = other.offset == old.offset ? key : element;
            changed = true;
        }
        function.apply_replacements();
        return changed;
    }

    static REAL_VALUE_TYPE infinity()
    {
        REAL_VALUE_TYPE value;
        real_from_string(&value, "Inf");
        return value;
    }

    // Has the launch check that what is assigned is never negative.  The loops will be found
    // afresh, so the conditions must not mention their indices.
    bool require_not_negative()
    {
        ScalarEvolution &evolution = nest.evolution();
        Poly exact = evolution.at(assigned, place);
        Conditions wanted = {{exact}, {}}, conditions;
        wanted.add_facts(evolution, exact);
        for (Poly least : wanted.not_negative) {
            for (const Loop *loop = place->loop; loop; loop = loop->parent) {
                const Count &count = evolution.count(loop);
                Poly index = evolution.index(loop), slope = least.coefficient(*index.as_atom());
                bool falls = slope.as_constant().value_or(0) < 0;
                conditions.add({{falls ? -slope : slope}, {}});
                least = least + slope * ((falls ? count.last : count.first) - index);
            }
            conditions.add({{least}, {}});
        }
        bool can_check = !evolution.is_from_data(exact) &&
                         all_of(conditions.not_negative,
                                [&](const Poly &poly) { return evolution.is_fixed(poly); });
        if (can_check)
            nest.required.add(conditions);
        return can_check;
    }

    // The test compares the variable with a constant, and fails for good once it is assigned.
    bool key_by_order(Value *test)
    {
        member = test->args[0];
        auto limit = as_integer(test->args[1]);
        if (!contains(variable.chain, member) || !limit || !is_integer(member->type))
            return false;
        bool is_sign = !TYPE_UNSIGNED(member->type) && *limit <= 0 &&
                       (*limit < 0 || test->code == LT_EXPR || test->code == GE_EXPR);
        if (!as_integer(assigned) && !(is_sign && require_not_negative()))
            return false;
        tree afterwards =
            fold_binary(test->code, boolean_type_node,
                        as_integer(assigned) ? assigned->node : build_zero_cst(member->type),
                        test->args[1]->node);
        tree type = scalar_type(integer_type_node);
        add_key(test, integer_zerop(afterwards), function.integer(type, 1), GT_EXPR,
                build_zero_cst(type));
        return true;
    }
};

} // namespace

bool add_missing_key(Nest &nest, const vector<Value *> &settled)
{
    for (const Carried &variable : classify_carried(nest.function, nest.evolution(), nest.loop()))
        if (variable.role == Role::dependence && !contains(settled, variable.phi) &&
            KeyMaker(nest, variable.phi).add_key())
            return true;
    return false;
}

} // namespace offload
