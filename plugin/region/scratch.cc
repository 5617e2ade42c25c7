// Proves that an array which a loop uses as scratch space can be replaced by copies.
#include "ir/alias.h"
#include "ir/graph.h"
#include "region/found.h"
#include "region/usage.h"

namespace offload {
namespace {

bool escapes(Function &function, const Value *local)
{
    return any_of(function.values(), [&](Value *user) {
        for (size_t k = 0; k < user->args.size(); k++) {
            bool is_address =
                user->op == Op::copy
                    ? k < 2
                    : k == 0 && (user->op == Op::load || user->op == Op::store ||
                                 user->op == Op::fill || user->is(Op::binary, POINTER_PLUS_EXPR));
            if (!is_address && place_of(user->args[k]).base == local)
                return true;
        }
        return false;
    });
}

// The offsets [first, second) that `write` has certainly filled when `read` runs, in the same
// iteration: one element, or those that one loop steps through.
std::optional<std::pair<Poly, Poly>> filled_before(Region &region, const Access &write,
                                                   const Access &read)
{
    Evolution &evolution = region.evolution;
    const Loop *loop = write.block()->loop;
    if (!evolution.is_fixed(write.width))
        return {};
    if (evolution.is_fixed(write.offset) && precedes(write.value, read.value))
        return std::pair(write.offset, write.offset + write.width);
    if (loop == region.loop || loop->contains(read.value) ||
        !dominates(loop->header, read.block()) || !is_certain(evolution, loop, {write.block()}))
        return {};
    const Count &count = evolution.count(loop);
    Poly rest = write.offset - write.width * evolution.index(loop);
    if (!evolution.is_fixed(rest))
        return {};
    return std::pair(rest + write.width * count.first, rest + write.width * (count.last + 1));
}

bool is_covered(Region &region, const Access &read)
{
    Evolution &evolution = region.evolution;
    if (evolution.is_from_data(read.offset + read.width))
        return false;
    std::optional<Conditions> best;
    for (const Access &write : region.accesses) {
        if (write.base != read.base || !write.writes())
            continue;
        if (write.offset == read.offset && write.width == read.width &&
            precedes(write.value, read.value)) {
            region.required.add_facts(evolution, write.offset + read.offset);
            return true;
        }
        auto range = filled_before(region, write, read);
        if (!range)
            continue;
        Poly below = read.offset - range->first, above = range->second - read.offset - read.width;
        if ((below.as_constant() && below.as_constant() < 0) ||
            (above.as_constant() && above.as_constant() < 0) ||
            (best && range->second - range->first == write.width))
            continue;
        best = Conditions{{below, above}, {}};
        best->add_facts(evolution, below + above);
    }
    if (best)
        region.required.add(*best);
    return best.has_value();
}

} // namespace

Outcome prove_private(Region &region)
{
    for (const PrivateCopy &copy : region.privates) {
        string name = quoted(copy.local->name);
        if (escapes(region.function, copy.local))
            return Problem{region.source.location,
                           "all iterations write " + name + ", and its address is passed on"};
        for (const Access &access : region.accesses)
            if (access.base == copy.local && access.reads() && !is_covered(region, access))
                return Problem{access.value->location, "this may read an element of " + name +
                                                           " that an earlier iteration wrote"};
    }
    return {};
}

void require_originals_untouched(Region &region)
{
    Value *anywhere = region.function.make(Op::copy, NULL_TREE);
    anywhere->block = region.function.entry;
    anywhere->location = region.source.location;
    bool has_calls = any_of(region.function.values(), [](Value *v) { return v->op == Op::call; });
    for (const PrivateCopy &copy : region.privates) {
        if (!Usage(region, copy.original).is_read_elsewhere()) // it has no other name
            continue;
        Access whole =
            describe_access(region.evolution, anywhere, copy.original, copy.bytes, OFFLOAD_READ);
        auto require = [&](Access other, Value *value, unsigned flags) {
            other.value = value;
            other.flags = flags;
            region.required.disjoint.emplace_back(whole, other);
        };
        auto may_meet = [&](const Access &other) {
            return other.base != copy.original && !other.is_local() && may_alias(whole, other);
        };
        for (const Access &access : region.accesses)
            if (may_meet(access))
                require(access, access.value, access.flags);
        for (const Cell &cell : region.cells)
            if (may_meet(cell.access))
                require(cell.access, anywhere, OFFLOAD_READ | OFFLOAD_BY_VALUE);
        Access callees = whole;
        callees.name = "called functions";
        for (unsigned flags : {OFFLOAD_READ, OFFLOAD_WRITE})
            if (has_calls)
                require(callees, anywhere, flags | OFFLOAD_CALLEES);
    }
}

} // namespace offload
