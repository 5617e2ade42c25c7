// Variable-length arrays that belong to one iteration.  Each becomes a local of the largest size
// allowed, and the runtime checks at the launch that this is enough.
#include "analysis/usage.h"
#include "ir/library.h"
#include "transform/transform.h"

namespace offload {

Poly size_of_variable_array(Nest &nest, const Value *address)
{
    tree bytes = gimple_call_arg(variable_array_at(address), 0);
    return nest.evolution().value(TREE_CODE(bytes) == SSA_NAME ? nest.function.input(bytes)
                                                               : nest.function.constant(bytes));
}

Value *privatize_variable_array(Nest &nest, const Value *address)
{
    Function &function = nest.function;
    Value *local = function.make(Op::local, ptr_type_node);
    local->size = OFFLOAD_LARGEST_VLA;
    local->align = BIGGEST_ALIGNMENT / BITS_PER_UNIT;
    nest.array_sizes.emplace_back(local, size_of_variable_array(nest, address));
    return local;
}

MaybeDiagnostic bound_variable_arrays(Nest &nest)
{
    auto is_request = [](Value *value) { return value->library == reserve_function(); };
    for (Block *block : nest.function.blocks) {
        for (Value *value : block->values) {
            if (!is_request(value))
                continue;
            nest.array_sizes.emplace_back(nullptr, nest.evolution().at(value->args[0], block));
            if (nest.evolution().is_from_data(nest.array_sizes.back().second))
                return Diagnostic{value->location,
                                  "the length of this array is not known when the loop starts",
                                  "give it a fixed length"};
        }
        erase_if(block->values, is_request);
    }
    return {};
}

} // namespace offload
