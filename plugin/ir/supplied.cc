// Each has a variable that no code declares.  They last for the one pass that makes regions.
#include "ir/supplied.h"

namespace offload {

static std::map<int, tree> placeholders;

static Value *supplied_input(Function &function, int number, tree type)
{
    tree &variable = placeholders[number];
    if (!variable)
        variable = build_decl(UNKNOWN_LOCATION, VAR_DECL, NULL_TREE, type);
    return function.input(variable);
}

Value *limit_input(Function &function)
{
    return supplied_input(function, OFFLOAD_NONE, long_integer_type_node);
}

Value *temporary_input(Function &function, int number)
{
    Value *input = supplied_input(function, number, ptr_type_node);
    input->name = "a temporary";
    return input;
}

std::optional<int> supplied_as(tree node)
{
    for (auto [number, variable] : placeholders)
        if (variable == node && VAR_P(node) && !DECL_NAME(node))
            return number;
    return {};
}

bool is_temporary(const Value *value)
{
    return value->op == Op::input && value->node && supplied_as(value->node) >= 0;
}

} // namespace offload
