// Variable-length arrays that belong to one iteration.  Each becomes a local of the largest size
// allowed, and the runtime checks at the launch that this is enough.
#include "ir/library.h"
#include "region/region.h"

namespace offload {

// The call that allocates it, if this is the address of an array of the function around the loop.
static gcall *allocation_of(const Value *address)
{
    tree name = address->op == Op::input ? address->node : NULL_TREE;
    auto *call =
        name && TREE_CODE(name) == SSA_NAME ? dyn_cast<gcall *>(SSA_NAME_DEF_STMT(name)) : nullptr;
    return call && gimple_alloca_call_p(call) && gimple_call_alloca_for_var_p(call) ? call
                                                                                    : nullptr;
}

bool is_variable_array(const Value *address)
{
    return allocation_of(address);
}

bool is_unshared_variable_array(const Region &region, const Value *address)
{
    use_operand_p use;
    imm_use_iterator at;
    FOR_EACH_IMM_USE_FAST(use, at, address->node)
    if (!is_gimple_debug(USE_STMT(use)) &&
        !flow_bb_inside_loop_p(region.host_loop, gimple_bb(USE_STMT(use))))
        return false;
    return true;
}

Poly size_of_variable_array(Region &region, const Value *address)
{
    tree bytes = gimple_call_arg(allocation_of(address), 0);
    return region.evolution.value(TREE_CODE(bytes) == SSA_NAME ? region.function.input(bytes)
                                                               : region.function.constant(bytes));
}

Value *privatize_variable_array(Region &region, const Value *address)
{
    Function &function = region.function;
    Value *local = function.make(Op::local, ptr_type_node);
    local->size = OFFLOAD_LARGEST_VLA;
    local->align = BIGGEST_ALIGNMENT / BITS_PER_UNIT;
    region.array_sizes.push_back(size_of_variable_array(region, address));
    return local;
}

Outcome bound_variable_arrays(Region &region)
{
    auto is_request = [](Value *value) { return value->library == reserve_function(); };
    for (Block *block : region.function.blocks) {
        for (Value *value : block->values) {
            if (!is_request(value))
                continue;
            region.array_sizes.push_back(region.evolution.at(value->args[0], block));
            if (region.evolution.is_from_data(region.array_sizes.back()))
                return Problem{value->location,
                               "the length of this array is not known when the loop starts",
                               "give it a fixed length"};
        }
        erase_if(block->values, is_request);
    }
    return {};
}

} // namespace offload
