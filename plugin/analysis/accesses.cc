// Every way in which a function touches memory.
#include "analysis/accesses.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {

string name_of_pointer(const Value *pointer)
{
    while (pointer->name.empty() && pointer->op != Op::phi && !pointer->args.empty())
        pointer = pointer->args[0];
    return pointer->name.empty() ? "memory" : pointer->name;
}

Access describe_access(ScalarEvolution &evolution, Value *value, Value *address, const Poly &width,
                       unsigned flags)
{
    Value *base = evolution.base_of(address);
    Poly start = evolution.at(base, value->block),
         offset = evolution.at(address, value->block) - start;
    if (evolution.value(address) == evolution.unknown(address) && address->op == Op::binary &&
        address != base)
        offset = evolution.unknown(address); // the sum was too large to keep
    if (value->moves_pointers && (flags & OFFLOAD_WRITE))
        flags |= OFFLOAD_POINTERS;
    return {value,  address,
            base,   start,
            offset, width,
            flags,  object_of(base) || value->name.empty() ? name_of_pointer(base) : value->name};
}

static void add_library_accesses(ScalarEvolution &evolution, Value *call, vector<Access> &accesses)
{
    for (size_t k = 0; k < call->args.size(); k++) {
        char effect = call->library->effect(k);
        if (effect == '-' || effect == 'f')
            continue;
        Poly width = effect == 's' || effect == 'S' ? evolution.unknown(call->args[k])
                     : effect == 'n'                ? evolution.at(call->args.back(), call->block)
                                     : Poly(int_size_in_bytes(item_type(call->node, k)));
        unsigned flags = effect == 'w'   ? OFFLOAD_WRITE
                         : effect == 'S' ? OFFLOAD_READ | OFFLOAD_WRITE
                         : effect == 'a' ? OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_UPDATE |
                                               (width == 8 ? OFFLOAD_POINTERS : 0)
                                         : OFFLOAD_READ;
        accesses.push_back(describe_access(evolution, call, call->args[k], width, flags));
    }
}

vector<Access> find_accesses(Function &function, ScalarEvolution &evolution)
{
    vector<Access> accesses;
    for (Value *value : function.values()) {
        auto add = [&](size_t argument, const Poly &width, unsigned flags) {
            accesses.push_back(
                describe_access(evolution, value, value->args[argument], width, flags));
        };
        if (value->op == Op::load || value->op == Op::store)
            add(0, value->size < 0 ? evolution.unknown(value) : value->size,
                value->op == Op::load ? OFFLOAD_READ : OFFLOAD_WRITE);
        if (value->op == Op::copy)
            add(1, evolution.at(value->args[2], value->block), OFFLOAD_READ);
        if (value->op == Op::copy || value->op == Op::fill)
            add(0, evolution.at(value->args[2], value->block), OFFLOAD_WRITE);
        if (value->op == Op::library)
            add_library_accesses(evolution, value, accesses);
    }
    return accesses;
}

int granule_of(const Access &access)
{
    enum { LARGEST = 16 };
    const Value *value = access.value;
    auto width = access.width.as_constant();
    bool is_item = value->op == Op::library && width &&
                   value->library->effects.find_first_of("rwa") != string::npos;
    return (int)least_bit_hwi((is_item ? 0 : value->align) | width.value_or(0) | LARGEST);
}

bool may_alias(const Access &a, const Access &b)
{
    return !are_distinct_members(a.value, b.value) &&
           (a.start == b.start || (!are_distinct_objects(a.base, b.base) &&
                                   alias_sets_conflict_p(a.value->alias, b.value->alias)));
}

bool is_certain(ScalarEvolution &evolution, const Loop *loop, const vector<const Block *> &blocks)
{
    vector<const Block *> passed = blocks;
    for (const Loop *inner = blocks[0]->loop; inner; inner = inner->parent) {
        const Count &count = evolution.count(inner);
        if (!count.known || inner->has_other_exits || !evolution.is_fixed(count.first) ||
            !evolution.is_fixed(count.last) || !always_passes(inner, passed) ||
            !all_of(passed, [&](const Block *b) { return is_in_body(inner, b); }))
            return false;
        if (inner == loop)
            return true;
        passed = {inner->header};
    }
    return false;
}

} // namespace offload
