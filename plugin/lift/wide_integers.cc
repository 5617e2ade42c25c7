// Lifts operations on __int128 into operations on its unsigned halves, the low one first.
#include "lift/lifter.h"

namespace offload {

static tree signed_word()
{
    return scalar_type(long_integer_type_node);
}

Parts Lifter::to_wide(tree node, tree type)
{
    if (is_split(node))
        return parts_of(node);
    Value *value = number(node);
    if (!value->type)
        return unknown_parts(type, value->problem);
    if (is_real(value->type)) {
        auto half = [&](int number) {
            return call_primitive(
                "real_to_wide", size_type(),
                {convert(value, double_type_node), size(!TYPE_UNSIGNED(type)), size(number)});
        };
        return {half(0), half(1)};
    }
    Value *low = convert(value, size_type());
    return {low, TYPE_UNSIGNED(value->type)
                     ? size(0)
                     : convert(with(RSHIFT_EXPR, convert(low, signed_word()), 63), size_type())};
}

Value *Lifter::from_wide(tree node, tree declared)
{
    Parts halves = parts_of(node);
    if (!SCALAR_FLOAT_TYPE_P(declared))
        return halves[0];
    bool is_float = scalar_type(declared) == float_type_node;
    return fitted(call_primitive(is_float ? "wide_to_float" : "wide_to_double",
                                 is_float ? float_type_node : double_type_node,
                                 {halves[0], halves[1], size(!TYPE_UNSIGNED(TREE_TYPE(node)))}),
                  declared);
}

Value *Lifter::compare_wide(tree_code code, const Parts &a, const Parts &b, bool is_signed)
{
    tree type = is_signed ? signed_word() : size_type();
    Value *ties = compare(EQ_EXPR, a[1], b[1]), *by_low = compare(code, a[0], b[0]);
    return select(ties, by_low, compare(code, convert(a[1], type), b[1]));
}

Parts Lifter::subtract_wide(const Parts &a, const Parts &b)
{
    Value *borrow = convert(compare(LT_EXPR, a[0], b[0]), size_type());
    Value *high = binary(MINUS_EXPR, binary(MINUS_EXPR, a[1], b[1]), borrow);
    return {binary(MINUS_EXPR, a[0], b[0]), high};
}

// The half that bits leave is `from`, and the one that they enter is `to`.
Parts Lifter::shift_wide(tree_code code, const Parts &a, Value *count, bool is_signed)
{
    bool is_left = code == LSHIFT_EXPR;
    tree_code back = is_left ? RSHIFT_EXPR : LSHIFT_EXPR;
    Value *from = a[!is_left], *to = a[is_left], *by = with(BIT_AND_EXPR, count, 63);
    Value *source = is_signed && !is_left ? convert(from, signed_word()) : from;
    Value *left_over = convert(binary(code, source, by), size_type());
    Value *filler = source == from ? size(0) : convert(with(RSHIFT_EXPR, source, 63), size_type());
    Value *crossing = binary(back, with(back, from, 1), with(BIT_XOR_EXPR, by, 63));
    Value *joined = binary(BIT_IOR_EXPR, binary(code, to, by), crossing);
    Value *is_far = compare(NE_EXPR, with(BIT_AND_EXPR, count, 64), size(0));
    from = select(is_far, filler, left_over);
    to = select(is_far, left_over, joined);
    return is_left ? Parts{from, to} : Parts{to, from};
}

Parts Lifter::wide_operation(gassign *assignment)
{
    tree_code code = gimple_assign_rhs_code(assignment);
    tree type = TREE_TYPE(gimple_assign_lhs(assignment)), first = gimple_assign_rhs1(assignment),
         second = gimple_assign_rhs2(assignment);
    bool is_signed = !TYPE_UNSIGNED(type);
    auto choose = [&](Value *test, const Parts &yes, const Parts &no) {
        return Parts{select(test, yes[0], no[0]), select(test, yes[1], no[1])};
    };
    if (TREE_CODE_CLASS(code) == tcc_comparison)
        return {convert(compare(code, first, second), size_type()), size(0)};
    if (code == COND_EXPR) {
        Value *test = operand(first);
        Parts yes = parts_of(second);
        return choose(test, yes, parts_of(gimple_assign_rhs3(assignment)));
    }
    Parts a = to_wide(first, type), zero = {size(0), size(0)},
          b = second ? to_wide(second, type) : zero;
    auto each = [&](tree_code operation, const Parts &x, const Parts &y) {
        return Parts{binary(operation, x[0], y[0]), binary(operation, x[1], y[1])};
    };
    switch (code) {
    CASE_CONVERT:
    case FIX_TRUNC_EXPR:
    case PAREN_EXPR:
        return a;
    case BIT_AND_EXPR:
    case BIT_IOR_EXPR:
    case BIT_XOR_EXPR:
        return each(code, a, b);
    case BIT_NOT_EXPR:
        return each(BIT_XOR_EXPR, a, {size(-1), size(-1)});
    case NEGATE_EXPR:
        return subtract_wide(zero, a);
    case ABS_EXPR:
    case ABSU_EXPR: {
        Value *is_negative = compare_wide(LT_EXPR, a, zero, true);
        return choose(is_negative, subtract_wide(zero, a), a);
    }
    case MIN_EXPR:
    case MAX_EXPR:
        return choose(compare_wide(code == MIN_EXPR ? LT_EXPR : GT_EXPR, a, b, is_signed), a, b);
    case MINUS_EXPR:
        return subtract_wide(a, b);
    case PLUS_EXPR: {
        Parts sum = each(code, a, b);
        return {sum[0], binary(code, sum[1], convert(compare(LT_EXPR, sum[0], a[0]), size_type()))};
    }
    case MULT_EXPR: {
        Parts crossed = each(code, a, {b[1], b[0]});
        Value *carried = call_primitive("multiply_high", size_type(), {a[0], b[0]});
        return {binary(code, a[0], b[0]),
                binary(PLUS_EXPR, carried, binary(PLUS_EXPR, crossed[0], crossed[1]))};
    }
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
    case TRUNC_MOD_EXPR: {
        auto half = [&](int number) {
            return call_primitive("divide", size_type(),
                                  {a[0], a[1], b[0], b[1], size(code == TRUNC_MOD_EXPR),
                                   size(is_signed), size(number)});
        };
        return {half(0), half(1)};
    }
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
        return shift_wide(code, a, b[0], is_signed);
    case LROTATE_EXPR:
    case RROTATE_EXPR: {
        Value *counts[] = {b[0], binary(MINUS_EXPR, size(0), b[0])};
        Parts left = shift_wide(LSHIFT_EXPR, a, counts[code == RROTATE_EXPR], false);
        return each(BIT_IOR_EXPR, left,
                    shift_wide(RSHIFT_EXPR, a, counts[code == LROTATE_EXPR], false));
    }
    default:
        return unknown_parts(type, "the operation " + quoted(get_tree_code_name(code)));
    }
}

} // namespace offload
