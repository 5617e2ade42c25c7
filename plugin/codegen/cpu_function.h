// A new function of the type offload_cpu_function, written a statement at a time.  GCC optimises
// it at -O3 whatever the file's level.
#ifndef OFFLOAD_CPU_FUNCTION_H
#define OFFLOAD_CPU_FUNCTION_H

#include "region/region.h"

namespace offload {

// Called once, as the plugin starts.
void silence_cpu_functions(const char *plugin);

// GCC's current function is the new one until `finish`.
class CpuFunction {
public:
    explicit CpuFunction(const Region &region);

    // Adds the function to the file, and returns its declaration.
    tree finish();

protected:
    tree kernel_args = NULL_TREE, first = NULL_TREE, last = NULL_TREE, partial = NULL_TREE;
    tree prologue = alloc_stmt_list(); // runs before the body
    location_t location;               // of the statements to come

    tree variable(tree type);

    // The variable that holds a kernel argument's value.
    tree kernel_arg(int number, tree type);

    // These append to the body, unless a list is given.
    void add(tree statement, tree *list = nullptr);
    void assign(tree to, tree from) { add(assignment(to, from)); }
    void add_label(tree label) { add(build1(LABEL_EXPR, void_type_node, label)); }
    void add_if(tree test, tree then, tree otherwise = NULL_TREE)
    {
        add(build3(COND_EXPR, void_type_node, test, then, otherwise));
    }
    template <class... Trees> void call_builtin(built_in_function code, Trees... args)
    {
        add(build_call_expr(builtin_decl_explicit(code), sizeof...(args), args...));
    }

    static tree assignment(tree to, tree from);
    static tree memory(tree address, tree type, int64_t offset = 0,
                       tree aliases_as = char_type_node);

private:
    tree decl = NULL_TREE, variables = NULL_TREE, body = alloc_stmt_list();
    std::map<std::pair<int, tree>, tree> kernel_arg_values;
};

} // namespace offload

#endif
