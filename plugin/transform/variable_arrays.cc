// Variable-length arrays that belong to one iteration, and whose lengths the launch can bound. Each
// becomes a local.  A thread makes room for the longest instance when it starts.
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

Value *make_variable_local(Nest &nest, const Poly &bytes)
{
    enum { LARGEST_FIXED = 256 << 10 }; // on a CPU thread's stack
    Function &function = nest.function;
    Value *local = function.make(Op::local, ptr_type_node);
    local->size = bytes.as_constant() > 0 && bytes.as_constant() <= LARGEST_FIXED
                      ? *bytes.as_constant()
                      : int64_t(OFFLOAD_LARGEST_VLA);
    local->align = BIGGEST_ALIGNMENT / BITS_PER_UNIT;
    if (bytes != local->size)
        nest.array_sizes.emplace_back(local, bytes);
    return local;
}

MaybeDiagnostic bound_variable_arrays(Nest &nest)
{
    auto is_request = [](Value *value) { return value->library == reserve_function(); };
    for (Block *block : nest.function.blocks) {
        for (Value *value : block->values) {
            if (!is_request(value))
                continue;
            Poly bytes = nest.evolution().at(value->args[0], block);
            nest.array_sizes.emplace_back(value->args[1], bytes);
            if (nest.evolution().is_from_data(bytes))
                return Diagnostic{value->location,
                                  "the length of this array is not known when the loop starts",
                                  "give it a fixed length"};
        }
        erase_if(block->values, is_request);
    }
    return {};
}

} // namespace offload
