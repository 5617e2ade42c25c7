// Rewrites each function's constructs before front/ attaches the directives that this adds.
#include "directives/constructs.h"

#include "directives/openacc.h"
#include "directives/openmp.h"
#include "directives/trees.h"

namespace offload {

std::deque<Gate> gates;
std::deque<SharedLoop> shared_loops;
std::map<unsigned, Extent> function_extents;

static void pin_variables(tree body)
{
    if (!any_part(body, is_construct))
        return;
    any_part(body, [](tree node) {
        tree variable = TREE_CODE(node) == DECL_EXPR ? DECL_EXPR_DECL(node) : node;
        if (is_variable(variable) && !is_global_var(variable))
            pin_source_uid(variable);
        return false;
    });
}

static void rewrite_function(void *data, void * /*unused*/)
{
    tree function = (tree)data;
    if (!DECL_SAVED_TREE(function) || seen_error())
        return;
    // GCC copies a constructor or destructor when it has been rewritten.
    if (tree origin = DECL_ABSTRACT_ORIGIN(function)) {
        if (function_extents.count(DECL_UID(origin)))
            function_extents[DECL_UID(function)] = function_extents[DECL_UID(origin)];
        return;
    }
    wrap_directives(function);
    if (options.openmp)
        rewrite_openmp(function);
    if (options.openacc)
        rewrite_openacc(function);
    pin_variables(DECL_SAVED_TREE(function));
}

// GCC calls the latest callback first.
bool register_directives(const char *plugin)
{
    for (auto [is_asked_for, is_enabled, name] :
         {std::tuple{options.openmp, flag_openmp, "openmp"},
          std::tuple{options.openacc, flag_openacc, "openacc"}})
        if (is_asked_for && !is_enabled) {
            error("%<-fplugin-arg-%s-%s%> needs %<-f%s%>", plugin, name, name);
            return false;
        }
    if (options.openmp || options.openacc)
        register_callback(plugin, PLUGIN_PRE_GENERICIZE, rewrite_function, nullptr);
    return true;
}

} // namespace offload
