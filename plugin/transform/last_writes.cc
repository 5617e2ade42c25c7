// Small scratch space ends with each element as the last iteration to write it left it.
#include "transform/last_writes.h"

#include "ir/inserter.h"

namespace offload {

enum { MOST_TRACKED = 64 }; // elements: the bits of one mask

tree tracked_element(const Usage &usage, int64_t size)
{
    int64_t unit = std::gcd<int64_t>(size, sizeof(uint64_t));
    for (const Access *access : usage.accesses) {
        if (!access->writes())
            continue;
        if (!(access->width.as_constant() > 0) || (access->flags & OFFLOAD_UPDATE))
            return NULL_TREE;
        unit = std::gcd(unit, std::gcd(access->offset.content(), access->width.content()));
    }
    if (!usage.takers.empty() || !size || size > unit * MOST_TRACKED)
        return NULL_TREE;
    tree variable = object_of(usage.object);
    tree declared = variable ? strip_array_types(TREE_TYPE(variable)) : NULL_TREE;
    return is_real(declared) && int_size_in_bytes(declared) == unit
               ? scalar_type(declared)
               : scalar_type(build_nonstandard_integer_type(unit * BITS_PER_UNIT, 1));
}

// Makes each element of the original a conditional last value:
//
//     written = 0;
//     ...  copy[k] = e;  written |= 1 << k;  ...
//     original[0] = written & 1 ? copy[0] : original[0];  and so on
void keep_last_writes(Nest &nest, const Usage &usage, Value *copy, Value *origin, tree element)
{
    Function &function = nest.function;
    int64_t unit = int_size_in_bytes(element);
    Value *written = function.make(Op::local, ptr_type_node);
    written->size = sizeof(uint64_t);
    Inserter start(function, nest.loop()->header, nest.request.source.location),
        end(function, nest.loop()->latch, nest.request.source.location);
    start.store(written, start.size(0));
    for (const Access *access : usage.accesses) {
        if (!access->writes())
            continue;
        Inserter at(function, access->value);
        Value *address = access->address == usage.object ? copy : access->address;
        Value *bytes =
            at.binary(MINUS_EXPR, at.convert(address, size_type()), at.convert(copy, size_type()));
        uint64_t bits = UINT64_MAX >> (MOST_TRACKED - *access->width.as_constant() / unit);
        Value *mask = at.binary(LSHIFT_EXPR, at.size((int64_t)bits),
                                at.binary(EXACT_DIV_EXPR, bytes, at.size(unit)));
        at.store(written, at.binary(BIT_IOR_EXPR, at.load(written, size_type()), mask));
    }
    for (int64_t k = 0; k < copy->size / unit; k++) {
        Value *bit = end.binary(BIT_AND_EXPR, end.load(written, size_type()),
                                end.size((int64_t)(uint64_t(1) << k)));
        Value *original = end.offset(origin, k * unit);
        end.store(original, end.add(Op::select, element,
                                    {end.compare(NE_EXPR, bit, end.size(0)),
                                     end.load(end.offset(copy, k * unit), element),
                                     end.load(original, element)}));
    }
}

} // namespace offload
