// Lifts _Float16.  The IR holds its bits, and computes in float: a float has more than twice the
// precision, so rounding its result gives what one operation on halves would.
#include "lift/lifter.h"

namespace offload {

Value *Lifter::widened(Value *value, tree declared)
{
    if (!is_half(declared) || !value->type)
        return value;
    if (value->op == Op::constant)
        return function.constant(
            fold_convert(float_type_node, fold_unary(VIEW_CONVERT_EXPR, declared, value->node)));
    return call_primitive("widen", float_type_node, {value});
}

// A number, as the IR holds a value of the declared type.
Value *Lifter::fitted(Value *value, tree declared)
{
    if (!is_half(declared) || !value->type || value->op == Op::opaque)
        return convert(value, scalar_type(declared));
    return call_primitive("narrow", scalar_type(declared),
                          {is_real(value->type) ? value : convert(value, double_type_node)});
}

} // namespace offload
