// Which calls can put data on the device and leave it there.  A loop without such a call can be
// guarded once, and a function without one need not mind its locals or its caller.
//
// Code without guards is no such call: whatever it calls back gives everything up on returning.
#include "guards/guards.h"
#include "host/effects.h"
#include "ir/library.h"
#include "lift/lift.h"

namespace offload {

static std::set<tree> launching;

bool function_may_launch(tree function)
{
    return launching.count(function);
}

// An attribute, since GCC's clones of the function inherit it.  No program can spell this one.
static const char mark[] = "offload launching";

void remember_launching(tree function)
{
    DECL_ATTRIBUTES(function) =
        tree_cons(get_identifier(mark), NULL_TREE, DECL_ATTRIBUTES(function));
}

bool was_launching(tree function)
{
    return lookup_attribute(mark, DECL_ATTRIBUTES(function));
}

bool is_defined_here(tree function)
{
    return has_body(function) && !DECL_EXTERNAL(function) &&
           (decl_binds_to_current_def_p(function) || is_own_copy(function));
}

bool has_unknown_callers(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    return TREE_PUBLIC(function) || node->address_taken || node->force_output ||
           node->has_aliases_p() || DECL_STATIC_CONSTRUCTOR(function) ||
           DECL_STATIC_DESTRUCTOR(function) ||
           (flags_from_decl_or_type(function) & (ECF_CONST | ECF_PURE));
}

bool call_may_launch(const gcall *call)
{
    // GCC assumes that a pure or const callee leaves offload_v2_resident alone, so it is made to
    // give everything up on returning.
    if (gimple_call_internal_p(call) || (gimple_call_flags(call) & (ECF_CONST | ECF_PURE)))
        return false;
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return true;
    if (is_runtime_function(callee))
        return callee == runtime_decl(Entry::run);
    if (auto effects = effects_of(call))
        return (effects->has_device_form() && may_run_on_device(call)) ||
               any_of(effects->list, [](const Effect &effect) { return effect.kind == 'l'; });
    if (is_system_function(callee))
        return false;
    return !is_defined_here(callee) || function_may_launch(callee);
}

void find_launching_functions()
{
    launching.clear();
    for (size_t known = -1; known != launching.size();) {
        known = launching.size();
        cgraph_node *node;
        FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
            basic_block block;
            FOR_EACH_BB_FN(block, node->get_fun())
                for (gimple_stmt_iterator at = gsi_start_bb(block);
                     !gsi_end_p(at) && !launching.count(node->decl); gsi_next(&at))
                    if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)); call && call_may_launch(call))
                        launching.insert(node->decl);
        }
    }
}

} // namespace offload
