// Independence in memory: proved for a loop that was found, and checked for certain faults in one
// that the user promised.
#include "analysis/witness.h"
#include "ir/graph.h"
#include "region/found.h"
#include "region/limits.h"
#include "region/usage.h"

namespace offload {
namespace {

// c[i][j] on a `double **`: by the promise, what is reached through c[i] is iteration i's.
bool is_own_row(Region &region, const Access &access)
{
    Value *base = access.base;
    if (!region.is_marked() || base->op != Op::load || access.offset.as_constant())
        return false;
    Poly address = region.evolution.at(base->args[0], base->block),
         index = region.evolution.index(region.loop);
    Poly stride = address.coefficient(*index.as_atom());
    return stride.as_constant() && std::abs(*stride.as_constant()) == base->size &&
           region.evolution.is_fixed(address - stride * index);
}

bool is_in(const Loop *loop, const Region &region, const Access &access)
{
    return loop->contains(access.value) && !(access.is_local() && loop == region.loop);
}

bool is_update(const Region &region, const Access &access)
{
    return belongs_to_update(region.updates, access.value);
}

Outcome check_rewritten(Region &region, const Access &write)
{
    Evolution &evolution = region.evolution;
    if (!evolution.is_fixed(write.start) || evolution.is_from_data(write.offset) ||
        evolution.mentions_index(write.offset, region.loop) || (write.flags & OFFLOAD_UPDATE) ||
        is_update(region, write) || stores_one_value(region, write))
        return {};
    tree pointer = write.base->op == Op::input ? write.base->node : NULL_TREE;
    bool is_vla = pointer && TREE_CODE(pointer) == SSA_NAME &&
                  gimple_alloca_call_p(SSA_NAME_DEF_STMT(pointer));
    bool is_unread = object_of(write.base) && DECL_P(object_of(write.base));
    return Problem{write.value->location,
                   "every iteration writes the same elements of " + quoted(write.name),
                   "give each iteration its own: declare an array of fixed size inside the loop",
                   !is_vla && !is_unread};
}

Outcome check_distance(Region &region, const Access &write, const Access &other)
{
    bool both_update = is_update(region, write) && is_update(region, other);
    auto distance = both_update || (other.writes() && stores_one_value(region, write)) ||
                            ((write.flags | other.flags) & OFFLOAD_UPDATE)
                        ? std::nullopt
                        : certain_distance(region.evolution, region.loop, write, other);
    if (!distance)
        return {};
    Poly trips = region.evolution.count(region.loop).trips();
    if (trips.as_constant() ? trips.as_constant() <= distance : distance > 2) {
        region.required.add({{Poly(*distance) - trips}, {}});
        return {};
    }
    return Problem{other.value->location,
                   format(other.writes()
                              ? "this writes an element of %s that another iteration writes too"
                              : "this reads an element of %s that another iteration writes",
                          quoted(other.name).c_str()),
                   "write the results to a second array", true};
}

// a[i] = a[n - 1 - i], or a loop over time steps: no fixed distance, but a witness.
Outcome check_witnesses(Region &region)
{
    enum { MOST_SEARCHES = 200 }; // each takes up to a few milliseconds
    int searches = 0, shared = region.source.directive->collapse;
    for (const Access &write : region.accesses)
        for (const Access &read : region.accesses) {
            if (!write.writes() || read.writes() || write.is_local() || write.name != read.name ||
                (write.flags & OFFLOAD_UPDATE) || write.address == read.address ||
                (is_update(region, write) && is_update(region, read)) ||
                searches++ >= MOST_SEARCHES)
                continue;
            if (certainly_meet(region.evolution, write, read, {shared}) &&
                !stores_one_value(region, write))
                return Problem{read.value->location,
                               "this reads an element of " + quoted(read.name) +
                                   " that another iteration writes",
                               "mark only loops whose iterations are independent", true};
        }
    return {};
}

// if (e < d[k]) { d[k] = e; who[k] = i; }  The update would be atomic, but not the pair.
Outcome check_payloads(Region &region, const Access &key)
{
    auto update = region.updates.find(key.value);
    const Block *branch =
        key.block()->predecessors.size() == 1 ? key.block()->predecessors[0] : nullptr;
    if (update == region.updates.end() || !branch || !branch->test ||
        (update->second.combiner != OFFLOAD_MIN && update->second.combiner != OFFLOAD_MAX) ||
        !any_of(branch->test->args,
                [&](Value *side) { return is_same_quantity(side, update->second.load); }) ||
        !may_be_shared(region, key))
        return {};
    for (const Access &other : region.accesses)
        if (dominates(key.block(), other.block()) && !is_update(region, other) && other.writes() &&
            !stores_one_value(region, other) && may_be_shared(region, other))
            return Problem{other.value->location,
                           "iterations that share an element of " + quoted(key.name) +
                               " would race to write " + quoted(other.name),
                           "find the minimum or maximum in one loop, and who has it in a second"};
    return {};
}

Problem describe_conflict(Region &region, const Access &write, const Access &other)
{
    string met = &write == &other
                     ? "writes too"
                     : format("%s%s on line %d", other.writes() ? "writes" : "reads",
                              other.name == write.name ? "" : (" as " + quoted(other.name)).c_str(),
                              LOCATION_LINE(other.value->location));
    bool certain = certain_distance(region.evolution, region.loop, write, other).has_value();
    return {write.value->location,
            format("this %s an element of %s that another iteration %s",
                   certain ? "writes" : "may write", quoted(write.name).c_str(), met.c_str()),
            certain
                ? ""
                : "if that never happens, put " + quoted("#pragma offload") + " before the loop"};
}

} // namespace

Outcome check_promise(Region &region)
{
    for (const Access &access : region.accesses)
        if (Outcome problem = check_payloads(region, access))
            return problem;
    if (Outcome problem = check_witnesses(region))
        return problem;
    vector<const Access *> certain;
    for (const Access &access : region.accesses)
        if (!access.is_local() && is_certain(region.evolution, region.loop, {access.block()}))
            certain.push_back(&access);
    for (const Access *write : certain) {
        if (!write->writes())
            continue;
        if (Outcome problem = check_rewritten(region, *write))
            return problem;
        for (const Access *other : certain)
            if (Outcome problem = check_distance(region, *write, *other))
                return problem;
    }
    return {};
}

bool writes_by_update(const Region &region, const Access &access)
{
    return access.writes() && !access.is_local() &&
           (region.updates.count(access.value) || (access.flags & OFFLOAD_UPDATE));
}

bool may_be_shared(Region &region, const Access &access)
{
    return access.writes() && !access.is_local() && !is_own_row(region, access) &&
           !prove_independent(region.evolution, region.loop, access, access);
}

void find_shared_updates(Region &region, const Loop *loop, std::set<const Value *> &atomic,
                         Conditions *conditions)
{
    vector<const Access *> stores;
    for (const Access &access : region.accesses)
        if (loop->contains(access.value) && writes_by_update(region, access))
            stores.push_back(&access);
    if (stores.size() * stores.size() / 2 > MOST_PAIRS) {
        for (const Access *store : stores)
            atomic.insert(store->value);
        return;
    }
    for (size_t k = 0; k < stores.size(); k++)
        for (size_t m = k; m < stores.size(); m++) {
            const Access &a = *stores[k], &b = *stores[m];
            if (loop == region.loop && is_own_row(region, a) && is_own_row(region, b) &&
                (a.start == b.start || region.evolution.base_of(a.base->args[0]) !=
                                           region.evolution.base_of(b.base->args[0])))
                continue;
            auto proof = prove_independent(region.evolution, loop, a, b);
            if (!proof && loop == region.loop && !region.is_marked() &&
                !region.shared_updates.count(a.value) && !region.shared_updates.count(b.value))
                continue; // the required checks have cleared them
            if (proof && conditions && !(atomic.count(a.value) && atomic.count(b.value)))
                conditions->add(*proof);
            else if (!proof || !proof->empty())
                atomic.insert({a.value, b.value});
        }
}

std::optional<Conditions> prove_parallel(Region &region, const Loop *loop,
                                         std::set<const Value *> &atomic,
                                         std::pair<const Access *, const Access *> *conflict)
{
    if (check_pairs(region, loop))
        return {};
    Conditions conditions;
    for (const Access &write : region.accesses) {
        if (!write.writes() || !is_in(loop, region, write))
            continue;
        for (const Access &other : region.accesses) {
            if (!is_in(loop, region, other) || (other.writes() && &other < &write))
                continue;
            bool outermost = loop == region.loop;
            auto commute = [&] { return outermost && updates_commute(region, write, other); };
            // Atomic updates are surer than a check that may fail.
            auto proof = outermost ? prove_apart(region.evolution, loop, write, other)
                                   : prove_independent(region.evolution, loop, write, other);
            if (proof && !(proof->doubtful && write.start == other.start && commute() &&
                           !prove_independent(region.evolution, loop, write, other))) {
                conditions.add(*proof);
            } else if (commute()) {
                atomic.insert(write.value);
            } else {
                if (conflict)
                    *conflict = {&write, &other};
                return {};
            }
        }
    }
    return conditions;
}

Outcome check_memory(Region &region)
{
    require_originals_untouched(region);
    if (region.is_marked())
        return check_promise(region);
    if (Outcome problem = check_order_free(region))
        return problem;
    if (Outcome problem = check_pairs(region, region.loop)) // restructuring may have added some
        return problem;
    std::pair<const Access *, const Access *> conflict;
    auto proof = prove_parallel(region, region.loop, region.shared_updates, &conflict);
    if (!proof)
        return describe_conflict(region, *conflict.first, *conflict.second);
    for (const Access &write : region.accesses)
        if (!proof->rows_apart.empty() && !write.is_local() && (write.flags & OFFLOAD_POINTERS))
            return Problem{write.value->location, "this may change a table of rows"};
    region.required.add(*proof);
    if (Outcome problem = prove_private(region))
        return problem;
    return allow_calls(region);
}

} // namespace offload
