// What shows the order of the iterations, or is only safe in that order.
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/legality.h"

namespace offload {

bool shows_order(const Value *value)
{
    if (value->op == Op::library)
        return value->library != reserve_function() && !manages_heap(value) &&
               value->library->effects.find_first_of("raf") != string::npos;
    return has_effect(value) && value->op != Op::store && value->op != Op::copy &&
           value->op != Op::fill && value->op != Op::call && value->op != Op::output;
}

static bool is_safe_anywhere(const Nest &nest, const Value *value, Conditions &conditions)
{
    if (value->op == Op::binary && (value->code == TRUNC_DIV_EXPR || value->code == TRUNC_MOD_EXPR))
        return as_integer(value->args[1]) > 0;
    if (value->op == Op::call || (value->op == Op::fault && !is_veto(value)) ||
        is_primitive(value, "divide"))
        return false;
    return all_of(nest.accesses(), [&](const Access &access) {
        if (access.value != value)
            return true;
        if (!access.is_local())
            conditions.readable.push_back(access);
        return !nest.evolution().is_from_data(access.offset + access.width) &&
               (access.is_local() || nest.evolution().is_fixed(access.start));
    });
}

std::optional<Conditions> prove_safe_to_overrun(const Nest &nest, const Carried &variable)
{
    const Loop *loop = variable.phi->block->loop;
    vector<Value *> reached = dependents(find_users(nest.function), variable.chain);
    Conditions conditions;
    auto is_safe = [&](const Block *block) {
        return (!is_header(block) ||
                !nest.evolution().is_from_data(nest.evolution().index(block->loop))) &&
               all_of(block->values,
                      [&](Value *value) { return is_safe_anywhere(nest, value, conditions); });
    };
    for (const Block *branch : loop->blocks)
        if (contains(reached, branch->test) && branch != loop->test && !is_veto_test(branch) &&
            !all_of(controlled_by(branch, loop).blocks, is_safe))
            return {};
    return conditions;
}

} // namespace offload
