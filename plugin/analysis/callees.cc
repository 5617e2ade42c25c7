// Lifts each callee once, and finds its updates.
#include "analysis/callees.h"

#include "analysis/limits.h"
#include "analysis/split_stores.h"
#include "ir/alias.h"
#include "ir/library.h"
#include "ir/simplify.h"
#include "lift/lift.h"

namespace offload {

static std::map<tree, Callee> callees;

string describe_unsupported(const Value *value)
{
    return value->op == Op::opaque ? value->problem : describe_cpu_only(value);
}

static void find_outside_updates(Callee &callee)
{
    Function &function = callee.function;
    callee.updates = find_updates(function);
    bool is_split = false;
    for (Value *value : function.values())
        is_split |=
            value->op == Op::store && !callee.updates.count(value) && split_store(function, value);
    if (is_split) {
        simplify(function);
        callee.updates = find_updates(function);
    }
    for (const Value *value : function.values())
        if (callee.updates.count(value) && place_of(value->args[0]).base->op == Op::local)
            callee.updates.erase(value);
}

static void lift_callee(Callee &callee, tree decl, Inlining inlining)
{
    callee.decl = decl;
    auto is_passable = [](tree type) {
        return scalar_type(type) ||
               (is_composite(type) && !TREE_ADDRESSABLE(type) && int_size_in_bytes(type) >= 0);
    };
    bool passable =
        !stdarg_p(TREE_TYPE(decl)) && !DECL_STATIC_CHAIN(decl) &&
        (VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) || is_passable(TREE_TYPE(TREE_TYPE(decl))));
    for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter))
        passable &= is_passable(TREE_TYPE(parameter));
    if (!passable) {
        callee.problem = {DECL_SOURCE_LOCATION(decl), "the parameters of " + quoted(name_of(decl)) +
                                                          " cannot be passed on a GPU"};
        return;
    }
    lift_function(callee.function, decl, inlining);
    callee.problem =
        simplify_within_limits(callee.function, quoted(name_of(decl)), DECL_SOURCE_LOCATION(decl));
    if (callee.problem)
        return;
    find_outside_updates(callee);
    for (const Value *value : callee.function.values()) {
        if (string what = describe_unsupported(value); !what.empty() && !callee.problem)
            callee.problem = {value->location, what + " cannot run on a GPU"};
        if (value->library == reserve_function() && !callee.problem)
            callee.problem = {
                value->location,
                "a variable-length array in a recursive function cannot run on a GPU"};
    }
}

static bool reaches_far(Value *value)
{
    auto is_local = [](Value *pointer) { return place_of(pointer).base->op == Op::local; };
    if (value->op == Op::load || value->op == Op::store) {
        Value *base = place_of(value->args[0]).base;
        return base->op == Op::load && !is_local(base->args[0]);
    }
    vector<Value *> pointers = value->args;
    erase_if(pointers, [](Value *arg) { return !is_pointer(arg->type); });
    return value->op == Op::call && (has_body(value->node) ? !any_of(pointers, is_local) &&
                                                                 callee_for(value->node).reaches_far
                                                           : !all_of(pointers, is_local));
}

// Inlining multiplies a file's device code.  So it is done only where it may show what a function
// touches, or take away a part of a callee that a GPU cannot run.
Callee &callee_for(tree decl)
{
    Callee &callee = callees[decl];
    if (callee.decl)
        return callee;
    lift_callee(callee, decl, Inlining::small_callees);
    vector<Value *> values = callee.function.values();
    bool is_far = callee.reaches_far = any_of(values, reaches_far);
    if (any_of(values,
               [](Value *value) { return value->op == Op::call && has_body(value->node); }) &&
        (!is_far || find_unsupported(callee.function))) {
        callee.~Callee();
        lift_callee(*new (&callee) Callee, decl, Inlining::all_callees);
        callee.reaches_far = is_far;
    }
    return callee;
}

void forget_callees()
{
    callees.clear();
}

MaybeDiagnostic find_unsupported_callee(const Value *call)
{
    vector<const Value *> calls = {call};
    std::set<tree> seen;
    for (size_t k = 0; k < calls.size(); k++) {
        if (calls[k]->op != Op::call || !has_body(calls[k]->node) ||
            !seen.insert(calls[k]->node).second)
            continue;
        Callee &callee = callee_for(calls[k]->node);
        if (callee.problem)
            return callee.problem;
        for (const Value *value : callee.function.values())
            if (value->op == Op::call)
                calls.push_back(value);
    }
    return {};
}

MaybeDiagnostic find_unsupported(const Function &function, bool may_need_cpu)
{
    vector<Value *> values = function.values();
    may_need_cpu &= !any_of(values, [](Value *value) { return value->op == Op::call; });
    for (const Value *value : values) {
        string what = describe_unsupported(value);
        if (!what.empty() && value->op != Op::phi &&
            (value->op == Op::opaque || is_print(value) || !may_need_cpu))
            return Diagnostic{value->location, what + " cannot run on a GPU",
                              "move it out of the loop"};
    }
    std::set<tree> seen;
    for (const Value *value : values)
        if (value->op == Op::call && seen.insert(value->node).second)
            if (MaybeDiagnostic problem = find_unsupported_callee(value))
                return problem;
    return {};
}

} // namespace offload
