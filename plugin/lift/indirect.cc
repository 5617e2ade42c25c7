// Lifts a call through a pointer into a choice among direct calls.  Pointers keep the host's
// addresses.  A target that is not known here, or that a GPU cannot run, asks for the loop as
// written.
//
//     if (f == rectify) y = rectify(x); else if (f == square) y = square(x); else veto;
#include "lift/lifter.h"
#include "lift/targets.h"

namespace offload {

static const char THROUGH_POINTER[] = "a call through a function pointer";

static bool has_unsupported_effect(const Function &function, size_t first_block)
{
    return std::any_of(function.blocks.begin() + (long)first_block, function.blocks.end(),
                       [](Block *block) {
                           return any_of(block->values, [](Value *value) {
                               return value->op == Op::opaque && value->writes_memory;
                           });
                       });
}

// Returns what `call_target` gives for the one that is chosen.
Parts Lifter::dispatch(tree pointer, tree type, const std::function<Parts(tree)> &call_target)
{
    enum { MOST_TARGETS = 64 };
    Value *address = operand(pointer);
    if (tree known = object_of(address); known && TREE_CODE(known) == FUNCTION_DECL)
        return call_target(known);
    Targets targets = find_targets(pointer, frame->decl, type);
    for (const Activation *active = frame; active && targets.is_open; active = active->caller)
        erase_if(targets.functions, [&](tree target) { return target == active->decl; });
    bool may_veto = source && source->standing == Standing::marked;
    if ((targets.is_open && !may_veto) || targets.functions.size() > MOST_TARGETS)
        targets.functions.clear();

    location_t here = location;
    auto veto = [&](Block *block) {
        current = block;
        location = here;
        if (!may_veto) {
            opaque(NULL_TREE, THROUGH_POINTER, true);
            return;
        }
        Value *fault = emit(Op::fault, NULL_TREE, {});
        fault->number = OFFLOAD_FAULT_VETO;
        fault->problem = format("the function that line %d calls through a pointer is not named in "
                                "its file, or does what a GPU cannot",
                                LOCATION_LINE(here));
    };
    Block *start = current, *join = function.add_block();
    vector<Parts> results;
    for (tree target : targets.functions) {
        size_t first_block = function.blocks.size();
        int statements = inlined_statements;
        Block *taken = function.add_block(), *rest = nullptr;
        connect(current, taken);
        if (targets.is_open || target != targets.functions.back()) {
            current->test = compare(EQ_EXPR, address, variable_address(target));
            connect(current, rest = function.add_block());
        }
        connect(taken, current = function.add_block());
        Parts result = call_target(target);
        if (has_unsupported_effect(function, first_block)) {
            inlined_statements = statements;
            disconnect(taken, taken->successors[0]);
            veto(taken);
        } else {
            results.push_back(result);
            connect(current, join);
        }
        current = rest;
    }
    if (results.empty()) {
        current = start;
        opaque(NULL_TREE, THROUGH_POINTER, true);
        while (!start->successors.empty())
            disconnect(start, start->successors[0]);
        return {};
    }
    if (current)
        veto(current);
    current = join;
    Parts phis;
    for (size_t k = 0; k < results[0].size(); k++) {
        phis.push_back(emit(Op::phi, results[0][k]->type, {}));
        for (const Parts &result : results)
            phis[k]->args.push_back(result[k]);
    }
    return phis;
}

void Lifter::indirect_call(gcall *statement)
{
    tree target = gimple_call_lhs(statement);
    bool is_to_register = target && TREE_CODE(target) == SSA_NAME &&
                          (is_split(target) || scalar_type(TREE_TYPE(target)));
    Parts result =
        dispatch(gimple_call_fn(statement), gimple_call_fntype(statement), [&](tree callee) {
            frame->names.erase(target);
            frame->parts.erase(target);
            direct_call(statement, callee);
            define_unknown_results(statement);
            return is_to_register ? values_of(target) : Parts();
        });
    if (!result.empty() && is_split(target))
        define_parts(target, result);
    else if (!result.empty())
        define(target, result[0]);
}

} // namespace offload
