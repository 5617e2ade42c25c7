// What follows from a request's parts alone.
#include "front/request.h"

namespace offload {

vector<gimple *> glue_for(const Future &future, GccLoop *loop)
{
    vector<gimple *> needed;
    for (auto at = future.glue.rbegin(); at != future.glue.rend(); ++at) {
        use_operand_p use;
        imm_use_iterator uses;
        bool is_needed = false;
        FOR_EACH_IMM_USE_FAST(use, uses, gimple_get_lhs(*at))
        is_needed |= contains(needed, USE_STMT(use)) ||
                     (!is_gimple_debug(USE_STMT(use)) &&
                      flow_bb_inside_loop_p(loop, gimple_bb(USE_STMT(use))));
        if (is_needed)
            needed.insert(needed.begin(), *at);
    }
    return needed;
}

offload_step_kind kind_of_step(const gassign *statement, tree value)
{
    bool is_first = gimple_assign_rhs1(statement) == value;
    switch (gimple_assign_rhs_code(statement)) {
    case PLUS_EXPR:
        return OFFLOAD_STEP_ADD;
    case MINUS_EXPR:
        return is_first ? OFFLOAD_STEP_SUBTRACT : OFFLOAD_STEP_SUBTRACT_FROM;
    case MULT_EXPR:
        return OFFLOAD_STEP_MULTIPLY;
    case RDIV_EXPR:
        return is_first ? OFFLOAD_STEP_DIVIDE : OFFLOAD_STEP_DIVIDE_INTO;
    case NEGATE_EXPR:
        return OFFLOAD_STEP_NEGATE;
    case SSA_NAME:
    CASE_CONVERT:
        return OFFLOAD_STEP_CONVERT;
    default:
        return OFFLOAD_NO_STEP;
    }
}

unsigned number_of_parameter(tree parameter)
{
    unsigned number = 0;
    for (tree other = DECL_ARGUMENTS(current_function_decl); other != parameter;
         other = DECL_CHAIN(other))
        number++;
    return number;
}

} // namespace offload
