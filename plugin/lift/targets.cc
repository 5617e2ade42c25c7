// Follows the pointer back through copies, constant tables, and the arguments and results of the
// file's own functions.
#include "lift/targets.h"

namespace offload {
namespace {

bool pass_alike(tree a, tree b)
{
    return scalar_type(a) ? scalar_type(a) == scalar_type(b) && is_half(a) == is_half(b)
                          : useless_type_conversion_p(a, b) && useless_type_conversion_p(b, a);
}

bool can_be_called_with(tree function, tree type)
{
    tree own = TREE_TYPE(function);
    if (!pass_alike(TREE_TYPE(own), TREE_TYPE(type)) || stdarg_p(own) != stdarg_p(type))
        return false;
    if (!prototype_p(type))
        return true;
    if (!prototype_p(own) || type_num_arguments(own) != type_num_arguments(type))
        return false;
    for (int k = 1; k <= type_num_arguments(type); k++)
        if (!pass_alike(type_argument_type(own, k), type_argument_type(type, k)))
            return false;
    return true;
}

class Search {
public:
    explicit Search(tree type) : type(type) {}

    Targets targets;

    // False if it does not fit the type.
    bool add(tree function)
    {
        bool fits = can_be_called_with(function, type);
        if (fits && !contains(targets.functions, function))
            targets.functions.push_back(function);
        return fits;
    }

    // Returns whether all that the value can be has been found.
    bool follow(tree value, tree owner)
    {
        if (TREE_CODE(value) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(value, 0)) == FUNCTION_DECL)
            return add(TREE_OPERAND(value, 0));
        if (TREE_CODE(value) != SSA_NAME)
            return integer_zerop(value) || follow_load(value);
        if (!seen.insert(value).second)
            return true;
        if (SSA_NAME_IS_DEFAULT_DEF(value))
            return TREE_CODE(SSA_NAME_VAR(value)) != PARM_DECL ||
                   follow_arguments(SSA_NAME_VAR(value), owner);
        gimple *source = SSA_NAME_DEF_STMT(value);
        if (auto *phi = dyn_cast<gphi *>(source)) {
            for (unsigned k = 0; k < gimple_phi_num_args(phi); k++)
                if (!follow(gimple_phi_arg_def(phi, k), owner))
                    return false;
            return true;
        }
        if (is_gimple_call(source))
            return follow_results(gimple_call_fndecl(source));
        return (gimple_assign_single_p(source) || gimple_assign_cast_p(source)) &&
               follow(gimple_assign_rhs1(source), owner);
    }

private:
    tree type;
    std::set<tree> seen;

    bool follow_load(tree reference)
    {
        tree table = get_base_address(reference);
        tree contents =
            VAR_P(table) && is_global_var(table) ? ctor_for_folding(table) : error_mark_node;
        if (contents == error_mark_node)
            return false;
        auto visit = [](tree *node, int * /*unused*/, void *search) -> tree {
            bool fits =
                TREE_CODE(*node) != FUNCTION_DECL || static_cast<Search *>(search)->add(*node);
            return fits ? NULL_TREE : *node;
        };
        return !walk_tree(&contents, +visit, this, nullptr);
    }

    bool follow_arguments(tree parameter, tree owner)
    {
        cgraph_node *node = cgraph_node::get(owner);
        unsigned position = list_length(DECL_ARGUMENTS(owner)) - list_length(parameter);
        if (TREE_PUBLIC(owner) || node->address_taken || node->force_output ||
            node->has_aliases_p())
            return false;
        for (cgraph_edge *call = node->callers; call; call = call->next_caller)
            if (!has_body(call->caller->decl) ||
                position >= gimple_call_num_args(call->call_stmt) ||
                !follow(gimple_call_arg(call->call_stmt, position), call->caller->decl))
                return false;
        return true;
    }

    bool follow_results(tree callee)
    {
        if (!callee || !has_body(callee) || !decl_binds_to_current_def_p(callee))
            return false;
        for (edge e : EXIT_BLOCK_PTR_FOR_FN(DECL_STRUCT_FUNCTION(callee))->preds) {
            auto *leaving = safe_dyn_cast<greturn *>(gsi_stmt(gsi_last_nondebug_bb(e->src)));
            if (!leaving ||
                (gimple_return_retval(leaving) && !follow(gimple_return_retval(leaving), callee)))
                return false;
        }
        return true;
    }
};

} // namespace

Targets find_targets(tree pointer, tree owner, tree type)
{
    Search search(type);
    search.targets.is_open = !search.follow(pointer, owner);
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    if (search.targets.is_open && node->address_taken && !DECL_ARTIFICIAL(node->decl))
        search.add(node->decl);
    return search.targets;
}

} // namespace offload
