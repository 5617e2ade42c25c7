// Prints floating-point arithmetic as the host does it, with device/host_arithmetic.cuh.
#include "codegen/cuda_printer.h"

namespace offload {

static bool is_sum(const Value *value)
{
    return value->is(Op::binary, PLUS_EXPR) || value->is(Op::binary, MINUS_EXPR);
}

// As GCC decides it: if every use of the product can take it in.
static bool is_absorbed(const Function &function, const Value *product)
{
    return product->is(Op::binary, MULT_EXPR) && all_of(function.values(), [&](const Value *user) {
               return !contains(user->args, product) ||
                      (is_sum(user) && user->block == product->block &&
                       user->args[0] != user->args[1]);
           });
}

// Empty unless the sum takes in a product.  Of two, that is the earlier.
string Printer::contracted(const Value *sum)
{
    const vector<Value *> &values = sum->block->values;
    auto product = std::find_if(values.begin(), values.end(), [&](const Value *value) {
        return contains(sum->args, value) && is_absorbed(function, value);
    });
    if (product == values.end())
        return "";
    bool is_first = *product == sum->args[0], subtracts = sum->code == MINUS_EXPR;
    return format("multiply_add<%d, %d>(%s, %s, %s)", subtracts && !is_first, subtracts && is_first,
                  use((*product)->args[0]).c_str(), use((*product)->args[1]).c_str(),
                  use(sum->args[is_first]).c_str());
}

string Printer::as_on_host(const Value *value)
{
    if (!is_real(value->type) || value->args.empty() || !is_real(value->args[0]->type))
        return "";
    string a = use(value->args[0]), both = a + ", " + use(value->args.back());
    if (value->op == Op::unary)
        return (value->code == NEGATE_EXPR ? "flip_sign(" : "clear_sign(") + a + ")";
    if (host_arithmetic == CONTRACTED_HOST_ARITHMETIC && is_sum(value))
        if (string fused = contracted(value); !fused.empty())
            return fused;
    string result = value->is(Op::binary, MULT_EXPR)   ? "product(" + both + ")"
                    : value->is(Op::binary, RDIV_EXPR) ? "quotient(" + both + ")"
                    : value->op == Op::binary          ? arithmetic(value)
                    : value->op == Op::convert         ? conversion(value)
                    : value->op == Op::library         ? call(value)
                                                       : "";
    return result.empty() ? "" : "with_host_nan(" + result + ", " + both + ")";
}

} // namespace offload
