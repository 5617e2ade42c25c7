// Lifts __builtin_add_overflow and its like.  The exact result is computed in two 64-bit halves,
// and it overflows if converting it to the result's type changes either half.
#include "lift/lifter.h"

namespace offload {

bool Lifter::checked_arithmetic(gcall *statement)
{
    tree target = gimple_call_lhs(statement);
    tree type = target ? scalar_type(TREE_TYPE(TREE_TYPE(target))) : NULL_TREE;
    Value *a = operand(gimple_call_arg(statement, 0)), *b = operand(gimple_call_arg(statement, 1));
    if (!type || !a->type || !b->type || TREE_CODE(target) != SSA_NAME)
        return !target;
    auto word = [&](Value *value) { return convert(value, size_type()); };
    auto negative = [&](Value *value) { // as 1 or 0
        return word(compare(LT_EXPR, value, function.integer(value->type, 0)));
    };
    auto negated_if = [&](Value *value, Value *flag) {
        Value *mask = binary(MINUS_EXPR, size(0), flag);
        return binary(PLUS_EXPR, binary(BIT_XOR_EXPR, word(value), mask), flag);
    };

    Value *low, *high; // the high half is negated, so that it is 1 for a negative result
    if (gimple_call_internal_fn(statement) == IFN_ADD_OVERFLOW) {
        low = binary(PLUS_EXPR, word(a), word(b));
        high = binary(MINUS_EXPR, binary(PLUS_EXPR, negative(a), negative(b)),
                      word(compare(LT_EXPR, low, word(a))));
    } else if (gimple_call_internal_fn(statement) == IFN_SUB_OVERFLOW) {
        low = binary(MINUS_EXPR, word(a), word(b));
        high = binary(PLUS_EXPR, binary(MINUS_EXPR, negative(a), negative(b)),
                      word(compare(LT_EXPR, word(a), word(b))));
    } else {
        Value *x = negated_if(a, negative(a)), *y = negated_if(b, negative(b));
        Value *most = binary(TRUNC_DIV_EXPR, size(-1), binary(MAX_EXPR, x, size(1)));
        low = binary(MULT_EXPR, word(a), word(b));
        Value *sign = binary(BIT_AND_EXPR, binary(BIT_XOR_EXPR, negative(a), negative(b)),
                             word(compare(NE_EXPR, low, size(0))));
        high = emit(Op::select, size_type(), {compare(GT_EXPR, y, most), size(2), sign});
    }
    Value *result = convert(low, type);
    Value *overflowed = binary(BIT_IOR_EXPR, compare(NE_EXPR, word(result), low),
                               compare(NE_EXPR, negative(result), high));
    frame->checked[target] = {result, convert(overflowed, type)};
    return true;
}

} // namespace offload
