// What all kinds of guard ask about the function that gets them.
#include "guards/guards.h"
#include "host/mpi_functions.h"

namespace offload {

// Whether the address leads from one of the C library's locators: to errno, or into a table of
// <ctype.h>.
static bool is_in_library_state(tree address)
{
    while (TREE_CODE(address) == SSA_NAME) {
        gimple *definition = SSA_NAME_DEF_STMT(address);
        if (tree callee = is_gimple_call(definition) ? gimple_call_fndecl(definition) : NULL_TREE)
            return is_system_function(callee) && (name_of(callee) == "__errno_location" ||
                                                  name_of(callee).rfind("__ctype_", 0) == 0);
        if (!is_gimple_assign(definition))
            break;
        address = gimple_assign_rhs1(definition);
        if (TREE_CODE(address) == MEM_REF)
            address = TREE_OPERAND(address, 0);
        else if (gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR)
            break;
    }
    return false;
}

bool HostCode::is_guarded(tree reference) const
{
    tree base = get_base_address(reference);
    if (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF)
        return !is_in_library_state(TREE_OPERAND(base, 0));
    if (!DECL_P(base) || TREE_CODE(base) == FUNCTION_DECL || TREE_CODE(base) == CONST_DECL ||
        is_gimple_reg(base) || is_ours(base))
        return false;
    if (is_global_var(base))
        return !TREE_READONLY(base) && !DECL_HARD_REGISTER(base) &&
               (TREE_ADDRESSABLE(base) || TREE_PUBLIC(base));
    return TREE_ADDRESSABLE(base) && may_launch;
}

// The constructors that C++'s front end makes hold the program's own code.
bool needs_guards(tree function)
{
    return !is_ours(function) &&
           !(DECL_ARTIFICIAL(function) && !DECL_LANG_SPECIFIC(function) &&
             (DECL_STATIC_CONSTRUCTOR(function) || DECL_STATIC_DESTRUCTOR(function))) &&
           !lookup_attribute("naked", DECL_ATTRIBUTES(function));
}

bool is_inert(const gimple *statement)
{
    auto *call = dyn_cast<const gcall *>(statement);
    tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;
    if (!callee || !is_system_function(callee) || is_message_passing(callee) ||
        gimple_store_p(call))
        return false;
    for (unsigned k = 0; k < gimple_call_num_args(call); k++)
        if (tree type = TREE_TYPE(gimple_call_arg(call, k));
            POINTER_TYPE_P(type) || AGGREGATE_TYPE_P(type))
            return false;
    std::optional<Effects> effects = effects_of(call);
    return effects && effects->list.empty();
}

tree result_of(gcall *call)
{
    tree target = gimple_call_lhs(call);
    if (target && TREE_CODE(target) == SSA_NAME)
        return target;
    tree result = make_ssa_name(gimple_call_return_type(call));
    gimple_call_set_lhs(call, result);
    update_stmt(call);
    if (target)
        Builder::after(call).store(target, result);
    return result;
}

} // namespace offload
