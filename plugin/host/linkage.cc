// A program may name a symbol that nothing defines, as long as the optimiser removes every use.
// Guards and regions must not keep it from doing so.
#include "host/linkage.h"

#include "host/statements.h"
#include "ir/library.h"
#include "tree-inline.h"

namespace offload {
namespace {

// In statements before any optimisation.  Far more than GCC inlines by itself at any level.
enum { LARGEST_INLINE_DEFINITION = 3000 };

std::set<unsigned> constants; // by DECL_UID

// As GCC finds by itself, later.
bool is_never_changed(varpool_node *node)
{
    tree decl = node->decl;
    if (TREE_PUBLIC(decl) || TREE_ADDRESSABLE(decl) || TREE_THIS_VOLATILE(decl) ||
        DECL_THREAD_LOCAL_P(decl) || DECL_HARD_REGISTER(decl) || DECL_SECTION_NAME(decl) ||
        DECL_PRESERVE_P(decl) || node->alias)
        return false;
    ipa_ref *reference;
    for (unsigned k = 0; node->iterate_referring(k, reference); k++)
        if (reference->use != IPA_REF_LOAD)
            return false;
    return true;
}

// GCC no longer would, once a descriptor holds the address.  `if (verbose) trace();` would stay.
void restore_constants()
{
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
        if (constants.count(DECL_UID(node->decl)) && TREE_ADDRESSABLE(node->decl))
            TREE_READONLY(node->decl) = 1;
}

// Guards would make the function look too large to inline, and would take its address.
void inline_before_guards(cgraph_node *node)
{
    tree decl = node->decl;
    if (DECL_EXTERNAL(decl) && !is_system_function(decl) && opt_for_fn(decl, optimize) &&
        !opt_for_fn(decl, flag_no_inline) && !DECL_UNINLINABLE(decl) &&
        tree_inlinable_function_p(decl) &&
        estimate_num_insns_fn(decl, &eni_size_weights) <= LARGEST_INLINE_DEFINITION)
        DECL_DISREGARD_INLINE_LIMITS(decl) = 1;
}

// A region's CPU code knows less about its inputs than the loop as written does.  If a callee turns
// out to be missing, the runtime finds no device code for it, and this code does not run.
void call_weakly(cgraph_node *node)
{
    push_cfun(node->get_fun());
    for (gimple *statement : statements_in(cfun))
        if (tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE)
            if (tree weak = weak_reference_to(callee))
                gimple_call_set_fndecl(statement, weak);
    cgraph_edge::rebuild_edges();
    pop_cfun();
}

// A launch passes the address of each variable that the loop names, even under a false condition.
void pass_weakly(cgraph_node *node)
{
    push_cfun(node->get_fun());
    for (gimple *statement : statements_in(cfun)) {
        if (!gimple_assign_single_p(statement) || !gimple_store_p(statement))
            continue;
        tree kernel_args = get_base_address(gimple_assign_lhs(statement));
        tree address = gimple_assign_rhs1(statement);
        if (!VAR_P(kernel_args) || !is_ours(kernel_args) || TREE_CODE(address) != ADDR_EXPR)
            continue;
        if (tree weak = weak_reference_to(TREE_OPERAND(address, 0))) {
            gimple_assign_set_rhs1(statement, build_fold_addr_expr(weak));
            update_stmt(statement);
        }
    }
    pop_cfun();
}

} // namespace

void find_constant_variables()
{
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
        if (optimize && is_never_changed(node))
            constants.insert(DECL_UID(node->decl));
}

void need_no_more_symbols()
{
    restore_constants();
    for (tree function : program_functions())
        pass_weakly(cgraph_node::get(function));
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        if (!is_ours(node->decl))
            inline_before_guards(node);
        else if (node->get_fun()->cfg)
            call_weakly(node);
}

} // namespace offload
