// Derives a nest's analyses after a change.
#include "analysis/nest.h"

#include "ir/graph.h"
#include "ir/simplify.h"

namespace offload {

Value *Nest::stand_in(location_t location) const
{
    Value &made = stand_ins.emplace_back();
    made.op = Op::copy;
    made.block = function.entry;
    made.location = location;
    return &made;
}

Conditions Nest::detached(Conditions conditions) const
{
    auto detach = [&](Access &access) {
        const Value *own = access.value;
        access.value = stand_in(own->location);
        access.value->alias = own->alias;
        access.flags = OFFLOAD_READ | OFFLOAD_BY_VALUE;
    };
    for (const InPlace &pair : std::exchange(conditions.disjoint_or_same, {}))
        conditions.disjoint.emplace_back(pair.a, pair.b);
    for (auto &[a, b] : conditions.disjoint) {
        detach(a);
        detach(b);
    }
    return conditions;
}

std::unique_ptr<Nest> Nest::copy(const LoopRequest &for_request) const
{
    auto made = std::make_unique<Nest>(for_request);
    made->patch([&] {
        made->function.copy_from(function);
        return true;
    });
    return made;
}

void Nest::analyse(bool simplifies)
{
    analyse_graph(function);
    if (simplifies)
        simplify(function);
    cached_evolution.refresh();
    outer_loop = function.loops.empty() ? nullptr : function.loops[0];
    cached_accesses = find_accesses(function, cached_evolution);
    cached_updates = find_updates(function);
}

} // namespace offload
