// The accesses get stand-ins outside all loops, so that they outlast the values that made them.
#include "transform/read_ahead.h"

namespace offload {

Value *read_before_loop(Nest &nest, Access load)
{
    const Value *own = load.value;
    Value *before = nest.function.make(Op::input, own->type);
    before->name = load.name;
    load.value = nest.stand_in(own->location);
    load.value->alias = own->alias;
    load.value->align = own->align;
    nest.promoted_scalars.push_back({load, before});
    return before;
}

void require_readable(Nest &nest, Access access)
{
    const Count &count = nest.evolution().count(nest.loop());
    Poly index = nest.evolution().index(nest.loop());
    int64_t stride = *access.offset.coefficient(*index.as_atom()).as_constant();
    access.offset = access.offset + ((stride < 0 ? count.last : count.first) - index) * stride;
    access.width = access.width + (count.last - count.first) * std::abs(stride);
    access.flags = OFFLOAD_READ;
    access.value = nest.stand_in(access.value->location);
    nest.required.readable.push_back(access);
}

} // namespace offload
