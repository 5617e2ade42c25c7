// A sum is -0.0 only if all its terms are, so distances and counts never are.
#include "analysis/zeros.h"

#include "ir/library.h"

namespace offload {
namespace {

enum { DEEPEST = 8 }; // operations that the search goes back, since it may fork at each

class ZeroSearch {
public:
    bool reaches(const Value *value, tree type)
    {
        if (!HONOR_SIGNED_ZEROS(type) || value->op == Op::undefined || contains(path, value) ||
            !is_real(value->type) || is_magnitude(value))
            return false;
        if (path.size() == DEEPEST || TYPE_PRECISION(value->type) > TYPE_PRECISION(type))
            return true; // a tiny negative number rounds to it
        path.push_back(value);
        bool found = follows_from_operands(value);
        path.pop_back();
        return found;
    }

private:
    vector<const Value *> path;

    static bool is_magnitude(const Value *value)
    {
        return value->is(Op::unary, ABS_EXPR) ||
               (value->is(Op::binary, MULT_EXPR) && value->args[0] == value->args[1]) ||
               calls(value, "fabs") || calls(value, "exp") || calls(value, "hypot");
    }

    static bool calls(const Value *value, const string &name)
    {
        return value->op == Op::library &&
               (value->library->device_name == name || value->library->device_name == name + "f");
    }

    bool follows_from_operands(const Value *value)
    {
        auto operand = [&](size_t k) { return reaches(value->args[k], value->type); };
        if (value->op == Op::constant)
            return real_isnegzero(TREE_REAL_CST_PTR(value->node));
        if (value->op == Op::convert || value->is(Op::binary, MINUS_EXPR) || calls(value, "sqrt"))
            return operand(0);
        if (value->is(Op::binary, PLUS_EXPR))
            return operand(0) && operand(1);
        if (value->op == Op::select)
            return operand(1) || operand(2);
        return value->op != Op::phi ||
               any_of(value->args, [&](const Value *arg) { return reaches(arg, value->type); });
    }
};

} // namespace

bool may_be_negative_zero(const Value *value, tree type)
{
    return ZeroSearch().reaches(value, type);
}

bool has_rival_zeros(const Carried &variable)
{
    return is_real(variable.phi->type) &&
           (variable.combiner == OFFLOAD_MIN || variable.combiner == OFFLOAD_MAX) &&
           any_of(variable.assignments(), [&](const auto &assignment) {
               return may_be_negative_zero(assignment.first->args[assignment.second],
                                           variable.phi->type);
           });
}

bool needs_start_for_zeros(const Carried &variable)
{
    Value *phi = variable.phi;
    return is_real(phi->type) && variable.takes_ties &&
           (has_rival_zeros(variable) ||
            may_be_negative_zero(phi->block->loop->initial(phi), phi->type));
}

} // namespace offload
