// The promise that a function touches only what its arguments point to.  It may read through a
// pointer to const and write through any other, as far as the end of the allocation.  GCC's access
// attribute narrows that.
#include "host/effects.h"

namespace offload {
namespace {

const char attribute_name[] = "offload_arguments_only";

tree check_placement(tree *node, tree name, tree /*unused*/, int /*unused*/, bool *refuse)
{
    *refuse = TREE_CODE(*node) != FUNCTION_DECL;
    if (*refuse)
        warning(OPT_Wattributes, "%qE attribute applies only to functions", name);
    return NULL_TREE;
}

void add_attribute(void * /*unused*/, void * /*unused*/)
{
    static const attribute_spec spec = {attribute_name,  0,      0, true, false, false, false,
                                        check_placement, nullptr};
    register_attribute(&spec);
}

Effect effect_through(int position, tree pointee, const attr_access *access)
{
    bool stated = access && !access->internal_p;
    bool writes = stated ? access->mode != access_read_only : !TYPE_READONLY(pointee);
    int64_t unit = VOID_TYPE_P(pointee) ? 1 : int_size_in_bytes(pointee);
    if (stated && access->sizarg != UINT_MAX && unit > 0)
        return {writes ? 'w' : 'r', position, {(int)access->sizarg}, unit};
    return {writes ? 'W' : 'R', position, {}};
}

} // namespace

void register_promise(const char *plugin)
{
    register_callback(plugin, PLUGIN_ATTRIBUTES, add_attribute, nullptr);
}

std::optional<Effects> promised_effects(const gcall *call)
{
    tree function = gimple_call_fndecl(call);
    if (!lookup_attribute(attribute_name, DECL_ATTRIBUTES(function)))
        return {};
    rdwr_map accesses;
    init_attr_rdwr_indices(&accesses, TYPE_ATTRIBUTES(TREE_TYPE(function)));
    Effects effects;
    for (int k = 0; k < (int)gimple_call_num_args(call); k++) {
        tree declared = type_argument_type(TREE_TYPE(function), k + 1);
        bool is_declared = declared && !VOID_TYPE_P(declared);
        tree type = is_declared ? declared : TREE_TYPE(gimple_call_arg(call, k));
        const attr_access *access = accesses.get(k);
        if (!POINTER_TYPE_P(type) || (access && !access->internal_p && access->mode == access_none))
            continue;
        if (TREE_CODE(TREE_TYPE(type)) == FUNCTION_TYPE)
            effects.list.push_back({'c', k, {}});
        else // GIMPLE does not keep the qualifiers of what an argument points to
            effects.list.push_back(
                effect_through(k, is_declared ? TREE_TYPE(type) : void_type_node, access));
    }
    return effects;
}

} // namespace offload
