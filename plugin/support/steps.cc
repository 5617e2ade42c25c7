// Tells which of the host's statements are steps.
#include "support/steps.h"

namespace offload {

bool allows_steps()
{
    flt_eval_method method = targetm.c.excess_precision(EXCESS_PRECISION_TYPE_IMPLICIT);
    return optimize && !optimize_debug && !flag_rounding_math &&
           (method == FLT_EVAL_METHOD_PROMOTE_TO_FLOAT ||
            method == FLT_EVAL_METHOD_PROMOTE_TO_FLOAT16) &&
           !cfun->calls_setjmp && !cfun->has_nonlocal_label;
}

bool is_single_or_double(tree type)
{
    return SCALAR_FLOAT_TYPE_P(type) && (TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode);
}

bool may_contract(tree type)
{
    return flag_fp_contract_mode == FP_CONTRACT_FAST &&
           direct_internal_fn_supported_p(IFN_FMA, type, OPTIMIZE_FOR_SPEED);
}

bool is_root(const gimple *statement)
{
    return gimple_call_builtin_p(statement, BUILT_IN_SQRT) ||
           gimple_call_builtin_p(statement, BUILT_IN_SQRTF);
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

tree step_header(offload_step_kind kind, tree result)
{
    bool is_single = TYPE_MODE(TREE_TYPE(result)) == SFmode;
    return build_int_cst(long_unsigned_type_node, kind | (int64_t)is_single << 32);
}

} // namespace offload
