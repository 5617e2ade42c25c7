// device/primitives.cuh has the same for the GPU.
#include "codegen/cpu_primitives.h"

#include "ir/library.h"

namespace offload {
namespace {

tree wide_type(tree is_signed)
{
    return build_nonstandard_integer_type(128, integer_zerop(is_signed));
}

tree joined(tree low, tree high, tree type)
{
    tree wide = wide_type(integer_zero_node);
    return fold_convert(type,
                        build2(BIT_IOR_EXPR, wide, fold_convert(wide, low),
                               build2(LSHIFT_EXPR, wide, fold_convert(wide, high), size_int(64))));
}

tree half_of(tree wide, bool is_high)
{
    return build2(RSHIFT_EXPR, TREE_TYPE(wide), wide, size_int(is_high ? 64 : 0));
}

} // namespace

tree as_declared(tree type, tree value)
{
    if (is_half(type) == is_half(TREE_TYPE(value)))
        return fold_convert(type, value);
    return fold_build1(VIEW_CONVERT_EXPR, type, value);
}

tree compute_primitive(const Value *call, const vector<tree> &args)
{
    if (is_primitive(call, "widen"))
        return fold_convert(call->type, as_declared(float16_type_node, args[0]));
    if (is_primitive(call, "narrow"))
        return as_declared(call->type, fold_convert(float16_type_node, args[0]));
    if (is_primitive(call, "offset_in_heap"))
        return args[0];
    if (is_primitive(call, "multiply_high")) {
        tree wide = wide_type(integer_zero_node);
        return half_of(
            build2(MULT_EXPR, wide, fold_convert(wide, args[0]), fold_convert(wide, args[1])),
            true);
    }
    if (is_primitive(call, "real_to_wide"))
        return half_of(build1(FIX_TRUNC_EXPR, wide_type(args[1]), args[0]), integer_onep(args[2]));
    if (is_primitive(call, "divide")) {
        tree wide = wide_type(args[5]);
        return half_of(build2(integer_onep(args[4]) ? TRUNC_MOD_EXPR : TRUNC_DIV_EXPR, wide,
                              joined(args[0], args[1], wide), joined(args[2], args[3], wide)),
                       integer_onep(args[6]));
    }
    return build1(FLOAT_EXPR, call->type, joined(args[0], args[1], wide_type(args[2])));
}

} // namespace offload
