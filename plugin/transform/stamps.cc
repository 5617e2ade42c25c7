// Each element has a stamp, which holds the position of the thread's last iteration to write it.
//
//     near[count++] = j;             stamps[count] = position;  near[count++] = j;
//     ... near[k] ...        =>      if (stamps[k] != position) veto;  ... near[k] ...
#include "transform/stamps.h"

#include "ir/graph.h"
#include "transform/verdict.h"

namespace offload {

enum { MOST_STAMPS_AT_ONCE = 8, MOST_STAMPS = 16 << 10 };

int64_t stamped_unit(const Usage &usage, const vector<const Access *> &doubtful_reads, int64_t size)
{
    int64_t unit = 0, widest = 0;
    for (const Access *access : usage.accesses)
        if (access->writes() || contains(doubtful_reads, access)) {
            if (!(access->width.as_constant() > 0) || access->value->op == Op::library)
                return 0;
            unit = std::gcd(unit, std::gcd(access->offset.content(), access->width.content()));
            widest = std::max(widest, *access->width.as_constant());
        }
    // Scratch space is filled before it is read.  What is read first is more likely shared.
    bool is_filled_first = all_of(doubtful_reads, [&](const Access *read) {
        return any_of(usage.accesses, [&](const Access *write) {
            return write->writes() &&
                   (write->block() == read->block() ? precedes(write->value, read->value)
                                                    : write->block()->order < read->block()->order);
        });
    });
    return usage.takers.empty() && is_filled_first && widest <= unit * MOST_STAMPS_AT_ONCE &&
                   size <= unit * MOST_STAMPS
               ? unit
               : 0;
}

void add_stamps(Nest &nest, const Usage &usage, Value *copy,
                const vector<const Access *> &doubtful_reads)
{
    Function &function = nest.function;
    int64_t unit = stamped_unit(usage, doubtful_reads, copy->size);
    tree type = scalar_type(unsigned_type_node);
    int64_t stamp_bytes = int_size_in_bytes(type);
    Value *stamps = function.make(Op::local, ptr_type_node);
    stamps->size = CEIL(copy->size, unit) * stamp_bytes;
    stamps->align = stamp_bytes;
    stamps->is_private_copy = true;
    nest.stamps.push_back(stamps);
    for (auto &[array, bytes] : nest.array_sizes) // it may be no longer than they allow for
        array = array == copy ? nullptr : array;
    nest.required.add({{Poly(UINT32_MAX) - nest.evolution().count(nest.loop()).trips()}, {}});
    string why = "an iteration reads an element of '" + copy->name + "' that it has not written";

    for (const Access *access : usage.accesses) {
        if (!access->writes() && !contains(doubtful_reads, access))
            continue;
        Inserter before(function, access->value);
        Value *address = access->address == usage.object ? copy : access->address;
        Value *bytes = before.binary(MINUS_EXPR, before.convert(address, size_type()),
                                     before.convert(copy, size_type()));
        if (!access->writes() && !object_of(usage.object)) // it may lie outside the copy
            veto_unless(nest,
                        before.compare(LE_EXPR, bytes,
                                       before.size(copy->size - *access->width.as_constant())),
                        access->value, why);
        Inserter at(function, access->value);
        Value *first =
            at.binary(POINTER_PLUS_EXPR, stamps,
                      at.binary(MULT_EXPR, at.binary(EXACT_DIV_EXPR, bytes, at.size(unit)),
                                at.size(stamp_bytes)));
        Value *mine = at.convert(function.make(Op::position, size_type()), type),
              *is_fresh = nullptr;
        for (int64_t k = 0; k < *access->width.as_constant() / unit; k++) {
            Value *place = at.offset(first, k * stamp_bytes);
            Value *stamp = access->writes() ? at.store(place, mine) : at.load(place, type);
            stamp->align = stamp_bytes;
            if (access->writes())
                continue;
            Value *matches = at.compare(EQ_EXPR, stamp, mine);
            is_fresh = is_fresh ? at.binary(BIT_AND_EXPR, is_fresh, matches) : matches;
        }
        if (is_fresh)
            veto_unless(nest, is_fresh, access->value, why);
    }
}

} // namespace offload
