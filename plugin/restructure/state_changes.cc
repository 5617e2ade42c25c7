// Variables that tie the iterations together, but seldom change in a way that matters.  A wrong
// guess here only costs time, since the host runs each iteration that stops.
//
//     if (!ready) { ...; ready = 1; }    what is done once
//     if (at < 0 || x < best) at = i;    a test that holds only until the first assignment
//     if (i == 0 || x < best) best = x;  or in one iteration
//     if (bad) failed = 1;               a flag that later iterations look at
//     if (n < room) out[n++] = x;        a counter that reaches its limit
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/sources.h"
#include "restructure/cold_paths.h"

namespace offload {
namespace {

// A scalar that the loop carries, in a register or in memory.
struct Variable {
    vector<Value *> reads;
    struct Write {
        Value *user; // a store, or a choice
        size_t position;

        Value *value() const { return user->args[position]; }
        Block *block() const
        {
            return user->op == Op::phi ? user->block->predecessors[position] : user->block;
        }
    };
    vector<Write> writes;
    string name;
};

class StateCutter {
public:
    explicit StateCutter(Nest &nest) : nest(nest), function(nest.function) {}

    bool cut()
    {
        vector<Carried> carried = classify_carried(function, nest.evolution(), nest.loop());
        erase_if(carried,
                 [](const Carried &variable) { return variable.role != Role::dependence; });
        vector<Variable> registers, variables = in_memory();
        for (const Carried &variable : carried)
            if (!variable.feeds_itself)
                registers.push_back(in_register(variable));
        variables.insert(variables.end(), registers.begin(), registers.end());
        return any_of(variables, [&](const Variable &v) { return cut_first_use(v); }) ||
               any_of(registers, [&](const Variable &v) { return cut_unassigned(v); }) ||
               any_of(registers, [&](const Variable &v) { return cut_one_iteration(v); }) ||
               any_of(variables, [&](const Variable &v) { return cut_flag(v); }) ||
               any_of(carried, [&](const Carried &variable) { return cut_limit(variable.phi); });
    }

private:
    Nest &nest;
    Function &function;

    static Variable in_register(const Carried &carried)
    {
        Variable variable = {{carried.phi}, {}, carried.phi->name};
        for (auto [user, position] : carried.assignments())
            variable.writes.push_back({user, position});
        return variable;
    }

    vector<Variable> in_memory() const
    {
        std::map<Poly, Variable> by_address;
        for (const Access &access : nest.accesses()) {
            Poly address = access.start + access.offset;
            if (access.is_local() || !nest.evolution().is_fixed(address))
                continue;
            by_address[address].name = access.name;
            if (access.value->op == Op::load)
                by_address[address].reads.push_back(access.value);
            else if (access.value->op == Op::store)
                by_address[address].writes.push_back({access.value, 1});
        }
        vector<Variable> variables;
        for (const auto &[address, variable] : by_address)
            if (!variable.reads.empty() && !variable.writes.empty())
                variables.push_back(variable);
        return variables;
    }

    // Whether it compares the variable for equality with what does not change, or is the variable.
    bool asks_only_about(const Variable &variable, const Value *test) const
    {
        auto is_computed = [&](const Value *value) {
            return value->op == Op::convert || value->op == Op::unary ||
                   value->is(Op::compare, EQ_EXPR) || value->is(Op::compare, NE_EXPR);
        };
        vector<const Value *> from = sources(test, is_computed);
        auto is_read = [&](const Value *value) { return contains(variable.reads, value); };
        return any_of(from, is_read) && all_of(from, [&](const Value *value) {
                   return is_computed(value) || is_read(value) || !value->block;
               });
    }

    bool leads_to(const ControlDependence &control, const Block *block,
                  const Variable::Write &write) const
    {
        while (block && block != write.block() && block != function.exit)
            block = control.postdominator(block);
        return block == write.block() && write.user->op != Op::select;
    }

    // Whether this outcome of the test is enough for the variable to be written.
    bool assigns_if(const Variable &variable, const Value *test, bool outcome) const
    {
        ControlDependence control(function);
        auto is_decided = [&](const Value *whole) {
            return whole &&
                   contains(sources(whole,
                                    [&](const Value *part) {
                                        return part->is(Op::binary,
                                                        outcome ? BIT_IOR_EXPR : BIT_AND_EXPR);
                                    }),
                            test);
        };
        return any_of(variable.writes, [&](const Variable::Write &write) {
            if (write.user->op == Op::select)
                return write.position == (outcome ? 1U : 2U) && is_decided(write.user->args[0]);
            return any_of(nest.loop()->blocks, [&](const Block *branch) {
                return is_decided(branch->test) &&
                       leads_to(control, branch->successors[!outcome], write);
            });
        });
    }

    // The outcome that says that the variable has no value yet, if it is such a test.
    static std::optional<bool> outcome_if_unassigned(const Variable &variable, const Value *test)
    {
        const Value *phi = variable.reads[0], *assigned = variable.writes[0].value();
        if (test->op != Op::compare || test->args[0] != phi || is_real(phi->type) ||
            test->args[1]->op != Op::constant)
            return {};
        tree marker = test->args[1]->node;
        if (assigned->op == Op::constant)
            return integer_zerop(
                fold_build2(test->code, boolean_type_node, assigned->node, marker));
        if (test->code == EQ_EXPR || test->code == NE_EXPR)
            return (is_pointer(phi->type) ? integer_zerop(marker) : integer_all_onesp(marker))
                       ? std::optional(test->code == EQ_EXPR)
                       : std::nullopt;
        return (test->code == LT_EXPR || test->code == GE_EXPR) && integer_zerop(marker)
                   ? std::optional(test->code == LT_EXPR)
                   : std::nullopt;
    }

    // A _Bool is its own test.
    void spell_out_tests(Value *phi)
    {
        Value *zero = function.integer(bool_type(), 0);
        for (Block *block : nest.loop()->blocks) {
            for (Value *user : vector(block->values)) {
                if (user->is(Op::unary, BIT_NOT_EXPR) && user->args[0] == phi) {
                    user->op = Op::compare;
                    user->code = EQ_EXPR;
                    user->args.push_back(zero);
                }
                for (Value *&arg : user->args)
                    if (arg == phi && user->op == Op::binary)
                        arg = Inserter(function, user).compare(NE_EXPR, phi, zero);
            }
            if (block->test == phi)
                block->test = Inserter(function, block, phi->location).compare(NE_EXPR, phi, zero);
        }
    }

    // An iteration stops if the run started without a value, or if it might take that away again.
    bool cut_unassigned(const Variable &variable)
    {
        const Loop *loop = nest.loop();
        Value *phi = variable.reads[0],
              *first = variable.writes.empty() ? nullptr : variable.writes[0].value();
        if (!first || !all_of(variable.writes, [&](const Variable::Write &write) {
                return can_recompute(nest.evolution(), loop, write.value()) &&
                       write.value()->type == phi->type &&
                       (write.value() == first || (write.value()->block && first->block));
            }))
            return false;
        if (phi->type == bool_type())
            spell_out_tests(phi);
        for (Value *test : function.values()) {
            auto outcome = outcome_if_unassigned(variable, test);
            if (!outcome || !assigns_if(variable, test, *outcome))
                continue;
            auto stop_if_unassigned = [&, why = at_line(
                                              "the first value of " + quoted(variable.name),
                                              test->location)](const Inserter &at, Value *value) {
                tree_code code = *outcome ? invert_tree_comparison(test->code, false) : test->code;
                stop_unless(function, at.compare(code, value, test->args[1]), at, why);
            };
            for (const Variable::Write &write : variable.writes) {
                Inserter at = Inserter::at_start(function, loop->body, test->location);
                stop_if_unassigned(at, recompute(function, loop, at, write.value()));
            }
            function.replace_uses(test, function.integer(bool_type(), !*outcome));
            stop_if_unassigned(Inserter(function, test), loop->initial(phi));
            return true;
        }
        return false;
    }

    bool cut_one_iteration(const Variable &variable)
    {
        ScalarEvolution &evolution = nest.evolution();
        for (Value *test : function.values()) {
            if (!(test->is(Op::compare, EQ_EXPR) || test->is(Op::compare, NE_EXPR)) ||
                is_real(test->args[0]->type) || !nest.loop()->contains(test) ||
                test == nest.loop()->test->test)
                continue;
            Poly index = evolution.index(nest.loop()),
                 excess = evolution.at(test->args[0], test->block) -
                          evolution.at(test->args[1], test->block),
                 slope = excess.coefficient(*index.as_atom());
            if (slope != 0 && evolution.is_fixed(excess - slope * index) &&
                assigns_if(variable, test, test->code == EQ_EXPR)) {
                expect(test, test->code == NE_EXPR, "the first value of " + quoted(variable.name));
                return true;
            }
        }
        return false;
    }

    // The iteration stops unless the test has that outcome.
    void expect(Value *test, bool outcome, const string &what)
    {
        Value *usual = function.integer(bool_type(), outcome);
        function.replace_uses(test, usual);
        Inserter at = Inserter::after(function, test);
        stop_unless(function, at.compare(EQ_EXPR, test, usual), at, at_line(what, test->location));
    }

    bool cut_first_use(const Variable &variable)
    {
        ControlDependence control(function);
        for (Block *branch : nest.loop()->blocks)
            for (bool outcome : {true, false}) {
                if (!branch->test || !asks_only_about(variable, branch->test))
                    continue;
                Block *arm = branch->successors[!outcome];
                auto is_sure = [&](const Variable::Write &write) {
                    return leads_to(control, arm, write);
                };
                if (!any_of(variable.writes, is_sure) ||
                    !all_of(variable.writes, [&](const Variable::Write &write) {
                        return is_under(branch, outcome, write.block());
                    }))
                    continue;
                stop_at(
                    function, Inserter::at_start(function, arm, UNKNOWN_LOCATION), COLD_STOP,
                    at_line("the code that sets " + quoted(variable.name), branch->test->location));
                return true;
            }
        return false;
    }

    // Once it is set, setting it again changes nothing.  A status may be set to a computed code.
    bool cut_flag(const Variable &variable)
    {
        vector<Value *> reached = dependents(find_users(function), variable.reads);
        Value *set = variable.writes.empty() ? nullptr : variable.writes[0].value();
        bool is_status =
            variable.writes.size() == 1 && any_of(nest.loop()->blocks, [&](Block *block) {
                return block->test && asks_only_about(variable, block->test);
            });
        if (!set || (set->block && !is_status) || is_real(set->type) || is_complex(set->type) ||
            !all_of(variable.reads, [&](Value *read) { return read->type == set->type; }) ||
            !all_of(variable.writes,
                    [&](const Variable::Write &write) {
                        return write.value() == set && (write.user->op == Op::select ||
                                                        is_conditional(nest, write.block()));
                    }) ||
            !any_of(nest.loop()->blocks,
                    [&](Block *block) { return contains(reached, block->test); }))
            return false;
        for (auto [user, position] : variable.writes) {
            Inserter at =
                user->op == Op::phi
                    ? Inserter(function, user->block->predecessors[position], user->location)
                    : Inserter(function, user);
            Value *old = variable.reads[0];
            if (user->op == Op::store)
                (old = at.insert(function.copy(old, nullptr)))->args[0] = user->args[0];
            Value *stays = at.compare(EQ_EXPR, old, set);
            if (user->op == Op::select)
                stays = at.binary(BIT_IOR_EXPR, stays,
                                  at.compare(position == 1 ? EQ_EXPR : NE_EXPR, user->args[0],
                                             function.integer(user->args[0]->type, 0)));
            stop_unless(function, stays, at, "the code that sets " + quoted(variable.name));
            if (user->op == Op::store)
                erase_if(user->block->values,
                         [&, store = user](Value *value) { return value == store; });
            else
                user->args[position] = old;
        }
        return true;
    }

    bool cut_limit(Value *phi)
    {
        auto scan = match_scan(function, phi);
        if (!scan || scan->combiner != OFFLOAD_SUM || scan->scales || scan->flags ||
            is_real(phi->type) || any_of(scan->chain, [](Value *member) {
                return member->code == MINUS_EXPR ||
                       (member->op == Op::binary && as_integer(member->args[1]) < 0 &&
                        as_integer(member->args[1]));
            }))
            return false;
        auto is_sum = [](const Value *value) {
            return value->op == Op::convert || value->is(Op::binary, PLUS_EXPR) ||
                   value->is(Op::binary, POINTER_PLUS_EXPR);
        };
        auto rises = [&](const Value *side) {
            return any_of(sources(side, is_sum),
                          [&](const Value *from) { return scan->has(from); });
        };
        Needed steps = find_needs(function, {nest.loop()->next(phi)});
        for (Value *test : function.values()) {
            size_t own = test->op == Op::compare && rises(test->args[1]);
            if (test->op != Op::compare || !steps.values.count(test) || !rises(test->args[own]) ||
                !nest.evolution().is_fixed(nest.evolution().value(test->args[1 - own])))
                continue;
            tree_code relation = own ? swap_tree_comparison(test->code) : test->code;
            expect(test, relation == LT_EXPR || relation == LE_EXPR || relation == NE_EXPR,
                   "the limit of " + quoted(phi->name));
            return true;
        }
        return false;
    }
};

} // namespace

bool cut_state_change(Nest &nest)
{
    return StateCutter(nest).cut();
}

} // namespace offload
