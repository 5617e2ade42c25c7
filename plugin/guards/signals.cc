// Finds the functions that are only signal handlers.  One runs at no particular point of its
// thread, so what it does orders nothing for other threads; and it may have interrupted malloc,
// so it is no place to empty the device.
#include "guards/guards.h"
#include "ir/library.h"

namespace offload {

static bool installs_handler(const gimple *statement)
{
    if (tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE)
        return is_system_function(callee) && name_of(callee) == "signal";
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (!target || TREE_CODE(target) != COMPONENT_REF)
        return false;
    tree member = TREE_OPERAND(target, 1);
    return DECL_IN_SYSTEM_HEADER(member) &&
           (name_of(member) == "sa_handler" || name_of(member) == "sa_sigaction");
}

std::set<tree> find_signal_handlers()
{
    std::set<tree> handlers;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
        bool installed = false, used_otherwise = node->callers;
        ipa_ref *reference;
        for (unsigned k = 0; node->iterate_referring(k, reference); k++)
            (reference->stmt && installs_handler(reference->stmt) ? installed : used_otherwise) =
                true;
        if (installed && !used_otherwise)
            handlers.insert(node->decl);
    }
    return handlers;
}

} // namespace offload
