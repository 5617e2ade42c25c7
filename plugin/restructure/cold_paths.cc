// What an iteration seldom does is left to the host, so it need not be parallel, or run on a GPU.
//
//     if (x < 0) complain(x);            what a GPU lacks
//     if (!ready) { ...; ready = 1; }    what is done once
//     if (bad) failed = 1;               a flag that later iterations look at
//     if (at < 0 || x < best) at = i;    a test that holds only until the first assignment
//     if (n < room) out[n++] = x;        a counter that reaches its limit
#include "analysis/callees.h"
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "legality/shape.h"
#include "restructure/restructure.h"
#include "transform/verdict.h"

namespace offload {
namespace {

string at_line(const string &what, location_t location)
{
    return format("%s on line %d", what.c_str(), LOCATION_LINE(location));
}

// Whether more than the trips of loops decides that it runs.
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

    bool cut_state_change()
    {
        vector<Carried> carried = classify_carried(function, nest.evolution(), nest.loop());
        erase_if(carried,
                 [](const Carried &variable) { return variable.role != Role::dependence; });
        vector<Variable> variables = in_memory();
        for (const Carried &variable : carried)
            if (!variable.feeds_itself)
                variables.push_back(in_register(variable));
        return any_of(variables, [&](const Variable &v) { return cut_first_use(v); }) ||
               any_of(variables, [&](const Variable &v) { return cut_flag(v); }) ||
               any_of(carried, [&](const Carried &variable) { return cut_unassigned(variable); }) ||
               any_of(carried, [&](const Carried &variable) { return cut_limit(variable.phi); });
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
    static std::optional<bool> outcome_if_unassigned(const Value *test, const Value *phi)
    {
        if (test->op != Op::compare || test->args[0] != phi || test->args[1]->op != Op::constant)
            return {};
        tree marker = test->args[1]->node;
        if (test->code == EQ_EXPR || test->code == NE_EXPR)
            return (is_pointer(phi->type) ? integer_zerop(marker) : integer_all_onesp(marker))
                       ? std::optional(test->code == EQ_EXPR)
                       : std::nullopt;
        return (test->code == LT_EXPR || test->code == GE_EXPR) && integer_zerop(marker)
                   ? std::optional(test->code == LT_EXPR)
                   : std::nullopt;
    }

    // An iteration stops if the run started without a value, or if it might take that away again.
    bool cut_unassigned(const Carried &carried)
    {
        const Loop *loop = nest.loop();
        Variable variable = carried.feeds_itself ? Variable() : in_register(carried);
        if (!all_of(variable.writes, [&](const Variable::Write &write) {
                return can_recompute(nest.evolution(), loop, write.value()) &&
                       write.value()->type == carried.phi->type;
            }))
            return false;
        for (Value *test : function.values()) {
            auto outcome = outcome_if_unassigned(test, carried.phi);
            if (!outcome || !assigns_if(variable, test, *outcome))
                continue;
            tree_code is_assigned =
                *outcome ? invert_tree_comparison(test->code, false) : test->code;
            string why = at_line("the first value of " + quoted(variable.name), test->location);
            for (const Variable::Write &write : variable.writes) {
                Inserter at = Inserter::at_start(function, loop->body, test->location);
                stop_unless(function,
                            at.compare(is_assigned, recompute(function, loop, at, write.value()),
                                       test->args[1]),
                            at, why);
            }
            function.replace_uses(test, function.integer(bool_type(), !*outcome));
            Inserter at(function, test);
            stop_unless(function,
                        at.compare(is_assigned, loop->initial(carried.phi), test->args[1]), at,
                        why);
            return true;
        }
        return false;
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

    // Once it is set, setting it again changes nothing.
    bool cut_flag(const Variable &variable)
    {
        vector<Value *> reached = dependents(find_users(function), variable.reads);
        Value *set = variable.writes.empty() ? nullptr : variable.writes[0].value();
        if (!set || set->block || is_real(set->type) || is_complex(set->type) ||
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
            Value *usual = function.integer(
                bool_type(), relation == LT_EXPR || relation == LE_EXPR || relation == NE_EXPR);
            function.replace_uses(test, usual);
            Inserter at = Inserter::after(function, test);
            stop_unless(function, at.compare(EQ_EXPR, test, usual), at,
                        at_line("the limit of " + quoted(phi->name), test->location));
            return true;
        }
        return false;
    }
};

} // namespace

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
                          nest.rewrite([&] { return cutter.cut_state_change(); });
         changes++)
        merge();
}

} // namespace offload
