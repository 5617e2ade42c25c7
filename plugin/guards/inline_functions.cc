// C++ defines an inline function, or a template's instance, in each file that uses it.  The linker
// keeps one copy, which may be from a file without guards.  So a file calls its own:
//
//     f(x);    =>    f.localalias(x);
//
// Its copy leaves the COMDAT group, which the linker could discard.  The symbol stays weak, so the
// function still has one address.
#include "guards/guards.h"
#include "host/statements.h"

namespace offload {

// The link-time optimiser would replace the function under its alias.
bool is_own_copy(tree function)
{
    return DECL_COMDAT(function) && !DECL_EXTERNAL(function) && !flag_generate_lto &&
           !DECL_FUNCTION_VERSIONED(function) &&
           !lookup_attribute("target_clones", DECL_ATTRIBUTES(function));
}

static void leave_group(cgraph_node *node)
{
    node->dissolve_same_comdat_group_list();
    node->set_comdat_group(NULL_TREE);
    if (node->implicit_section && !node->alias)
        node->set_section(nullptr);
}

// A constructor or destructor has two names for one body.
static void resolve_aliases(tree function)
{
    push_cfun(DECL_STRUCT_FUNCTION(function));
    for (gimple *statement : statements_in(cfun)) {
        tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
        cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
        if (node && node->cpp_implicit_alias && node->analyzed &&
            is_defined_here(node->ultimate_alias_target()->decl))
            gimple_call_set_fndecl(statement, node->ultimate_alias_target()->decl);
    }
    cgraph_edge::rebuild_edges();
    pop_cfun();
}

void own_inline_functions()
{
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION(node)
        if (is_own_copy(node->decl))
            leave_group(node);
    FOR_EACH_DEFINED_FUNCTION(node)
        node->calls_comdat_local &= node->get_comdat_group() != NULL_TREE;
    for (tree function : program_functions())
        resolve_aliases(function);
}

void call_own_copy(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (callee && is_own_copy(callee) && has_body(callee))
        gimple_call_set_fndecl(call, TREE_OPERAND(own_address(callee), 0));
}

} // namespace offload
