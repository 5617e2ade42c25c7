// The blocks that a CPU function allocates.  The runtime lists them, so that a veto can free them.
#include "codegen/cpu_values.h"
#include "ir/library.h"
#include "support/runtime.h"

namespace offload {

static tree is_null(tree value)
{
    return build2(EQ_EXPR, boolean_type_node, value, build_zero_cst(TREE_TYPE(value)));
}

static tree stop_program()
{
    return build_call_expr(builtin_decl_explicit(BUILT_IN_ABORT), 0);
}

tree CpuValues::list_of_blocks()
{
    if (!blocks) {
        TREE_ADDRESSABLE(blocks = variable(ptr_type_node)) = 1;
        add(assignment(blocks, null_pointer_node), &prologue);
        add(assignment(arrays = variable(ptr_type_node), null_pointer_node), &prologue);
    }
    return build_fold_addr_expr(blocks);
}

//     address = bytes <= OFFLOAD_LARGEST_VLA ? storage : <a block, until the function returns>
void CpuValues::make_room_for_array(tree address, int negated_size_arg, unsigned align)
{
    tree list = list_of_blocks(), steps = alloc_stmt_list();
    tree bytes = build1(NEGATE_EXPR, size_type(), kernel_arg(negated_size_arg, size_type()));
    add(assignment(address, build_call_expr(runtime_decl(Entry::reallocate), 4, list,
                                            null_pointer_node, bytes, size_int(align))),
        &steps);
    add(build3(COND_EXPR, void_type_node, is_null(address), stop_program(), NULL_TREE), &steps);
    add(assignment(arrays, blocks), &steps);
    tree is_long = build2(GT_EXPR, boolean_type_node,
                          fold_convert(long_integer_type_node, unshare_expr(bytes)),
                          build_int_cst(long_integer_type_node, OFFLOAD_LARGEST_VLA));
    add(build3(COND_EXPR, void_type_node, is_long, steps, NULL_TREE), &prologue);
}

void CpuValues::write_heap_call(const Value *call)
{
    tree list = list_of_blocks();
    tree failure = is_heap_call_of_program(call) ? veto() : stop_program();
    if (is_primitive(call, "check_freed")) {
        add_if(build2(NE_EXPR, boolean_type_node, blocks, arrays), failure);
    } else if (call->type) {
        auto arg = [&](size_t k) { return use(call->args[k]); };
        tree function = runtime_decl(Entry::reallocate);
        assign(use(call),
               is_primitive(call, "realloc")
                   ? build_call_expr(function, 4, list, arg(0), arg(1), arg(2))
                   : build_call_expr(function, 4, list, null_pointer_node, arg(0), arg(1)));
        add_if(is_null(use(call)), failure);
    } else {
        add_if(is_null(build_call_expr(runtime_decl(Entry::release), 2, list, use(call->args[0]))),
               failure);
    }
}

} // namespace offload
