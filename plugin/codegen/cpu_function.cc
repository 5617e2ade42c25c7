// Declares a region's CPU function, and collects its variables and statements.
#include "codegen/cpu_function.h"

#include "codegen/cpu_vectors.h"
#include "support/runtime.h"

namespace offload {

CpuFunction::CpuFunction(const Region &region) : location(region.nest->request.source.location)
{
    static unsigned count;
    tree type = build_function_type_list(void_type_node, ptr_type_node, size_type(), size_type(),
                                         ptr_type_node, NULL_TREE);
    string name =
        format("%s.offload.%u", name_of(region.nest->request.host_function).c_str(), count++);
    for (char &letter : name) // as in `operator()`
        if (letter == ' ' || (ISPUNCT(letter) && letter != '.'))
            letter = '_';
    decl = build_decl(location, FUNCTION_DECL, get_identifier(name.c_str()), type);
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    TREE_STATIC(decl) = TREE_USED(decl) = TREE_ADDRESSABLE(decl) = TREE_NOTHROW(decl) =
        DECL_ARTIFICIAL(decl) = DECL_UNINLINABLE(decl) = 1;
    DECL_RESULT(decl) = build_decl(location, RESULT_DECL, NULL_TREE, void_type_node);
    DECL_CONTEXT(DECL_RESULT(decl)) = decl;
    DECL_INITIAL(decl) = make_node(BLOCK);
    BLOCK_SUPERCONTEXT(DECL_INITIAL(decl)) = decl;
    for (tree *parameter : {&partial, &last, &first, &kernel_args}) {
        *parameter =
            build_decl(location, PARM_DECL, NULL_TREE,
                       parameter == &first || parameter == &last ? size_type() : ptr_type_node);
        DECL_ARG_TYPE(*parameter) = TREE_TYPE(*parameter);
        DECL_CONTEXT(*parameter) = decl;
        DECL_ARTIFICIAL(*parameter) = 1;
        DECL_ARGUMENTS(decl) = chainon(*parameter, DECL_ARGUMENTS(decl));
    }
    tree levels = NULL_TREE;
    vector<const char *> flags = {flag_strict_aliasing ? "strict-aliasing" : "no-strict-aliasing",
                                  "no-math-errno", "no-trapping-math", "O3"};
    if (is_too_large_to_vectorise(region))
        flags.push_back("no-tree-loop-vectorize");
    for (const char *option : flags)
        levels = tree_cons(NULL_TREE, build_string(strlen(option) + 1, option), levels);
    decl_attributes(&decl, build_tree_list(get_identifier("optimize"), levels), 0);
    // It is made too late for early debug information, without which GCC cannot fold two into one.
    decl_attributes(&decl, build_tree_list(get_identifier("no_icf"), NULL_TREE), 0);
    DECL_FUNCTION_SPECIFIC_TARGET(decl) =
        DECL_FUNCTION_SPECIFIC_TARGET(region.nest->request.host_function);
    mark_as_ours(decl);
    push_struct_function(decl);
    cfun->function_end_locus = location;
}

// GCC warns of a loop that overflows on a path which it has made up, and heeds no suppress_warning.
void silence_cpu_functions(const char *plugin)
{
    static int wanted;
    auto start = [](void * /*unused*/, void * /*unused*/) {
        wanted = warn_aggressive_loop_optimizations;
        if (is_ours(current_function_decl))
            warn_aggressive_loop_optimizations = 0;
    };
    auto end = [](void * /*unused*/, void * /*unused*/) {
        warn_aggressive_loop_optimizations = wanted;
    };
    register_callback(plugin, PLUGIN_ALL_PASSES_START, start, nullptr);
    register_callback(plugin, PLUGIN_ALL_PASSES_END, end, nullptr);
}

tree CpuFunction::finish()
{
    append_to_statement_list_force(body, &prologue);
    DECL_SAVED_TREE(decl) =
        build3(BIND_EXPR, void_type_node, variables, prologue, DECL_INITIAL(decl));
    BLOCK_VARS(DECL_INITIAL(decl)) = variables;
    gimplify_function_tree(decl);
    pop_cfun();
    cgraph_node::add_new_function(decl, false);
    return decl;
}

tree CpuFunction::variable(tree type)
{
    tree made = build_decl(UNKNOWN_LOCATION, VAR_DECL, NULL_TREE, type);
    DECL_ARTIFICIAL(made) = DECL_IGNORED_P(made) = TREE_USED(made) = 1;
    DECL_CONTEXT(made) = decl;
    suppress_warning(made);
    return variables = chainon(made, variables);
}

tree CpuFunction::kernel_arg(int number, tree type)
{
    tree &held = kernel_arg_values[{number, type}];
    if (!held)
        add(assignment(held = variable(type),
                       memory(kernel_args, is_integer(type) ? size_type() : type, 8L * number)),
            &prologue);
    return held;
}

void CpuFunction::add(tree statement, tree *list)
{
    if (CAN_HAVE_LOCATION_P(statement))
        SET_EXPR_LOCATION(statement, LOCATION_LOCUS(location));
    suppress_warning(statement);
    append_to_statement_list_force(statement, list ? list : &body);
}

tree CpuFunction::assignment(tree to, tree from)
{
    return build2(MODIFY_EXPR, TREE_TYPE(to), to, fold_convert(TREE_TYPE(to), from));
}

tree CpuFunction::memory(tree address, tree type, int64_t offset, tree aliases_as)
{
    return build2(MEM_REF, type, address, build_int_cst(build_pointer_type(aliases_as), offset));
}

} // namespace offload
