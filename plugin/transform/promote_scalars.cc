// Puts into registers the scalars that every iteration writes at the same address.
#include "transform/promote_scalars.h"

#include "analysis/callees.h"
#include "analysis/usage.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "legality/shape.h"
#include "lift/lift.h"
#include "transform/transform.h"

namespace offload {
namespace {

// Whether a function that stays a call is given the pointer that the store writes through, or lies
// in this file and writes the same global.
bool is_seen_by_callees(Nest &nest, const Access &store)
{
    tree variable = object_of(store.base);
    auto writes_it = [&](Value *value) {
        return value->op == Op::store && variable &&
               object_of(place_of(value->args[0]).base) == variable;
    };
    vector<const Function *> reached = {&nest.function};
    for (size_t k = 0; k < reached.size(); k++)
        for (Value *value : reached[k]->values()) {
            if (k && writes_it(value))
                return true;
            if (value->op != Op::call)
                continue;
            if (!k &&
                any_of(value->args, [&](Value *arg) { return place_of(arg).base == store.base; }))
                return true;
            if (has_body(value->node) && !contains(reached, &callee_for(value->node).function))
                reached.push_back(&callee_for(value->node).function);
        }
    return false;
}

// The accesses that make up a promoted scalar with this store, or none if it should stay in memory.
vector<const Access *> promoted_accesses(Nest &nest, const Access &store)
{
    ScalarEvolution &evolution = nest.evolution();
    Poly address = store.start + store.offset;
    if (store.value->op != Op::store || store.is_local() || !evolution.is_fixed(address) ||
        !address.facts.empty())
        return {};
    vector<const Access *> members;
    bool has_neighbours = false;
    for (const Access &other : nest.accesses()) {
        if (other.start != store.start)
            continue;
        auto distance = (other.offset - store.offset).as_constant(),
             width = other.width.as_constant();
        bool plain = other.value->op == Op::load || other.value->op == Op::store;
        if (distance == 0 && plain &&
            (other.reads() ? other.value : other.value->args[1])->type ==
                store.value->args[1]->type)
            members.push_back(&other);
        else if (distance && width && *distance < store.value->size && -*distance < *width)
            return {};
        else if (!distance && other.writes() && plain &&
                 offsets_may_overlap(store.value, other.value) &&
                 (nest.updates().count(other.value) ||
                  (nest.updates().count(store.value) && evolution.is_from_data(other.offset))))
            return {}; // h[0]++ beside h[x]++, however that is spelt
        else
            // A last value at out[0] may stand beside out[1 + i]: the launch checks that they
            // differ.
            has_neighbours |=
                !distance &&
                (!plain || other.base != store.base ||
                 offsets_may_overlap(other.value, store.value)) &&
                (evolution.is_from_data(other.offset) || !may_leave_last_value(nest, store));
    }
    // Calls that count into the same place do so atomically, and then so must the loop.
    if (is_seen_by_callees(nest, store) && all_of(members, [&](const Access *member) {
            return belongs_to_update(nest.updates(), member->value);
        }))
        return {};
    // `if (i == 0) out[0] = x; else out[i] = y;` is an ordinary store.
    bool only_stored = all_of(members, [](const Access *member) { return member->writes(); });
    return has_neighbours && only_stored && !always_passes(nest.loop(), {store.block()})
               ? vector<const Access *>()
               : members;
}

void promote_scalar(Nest &nest, const Access &store, const vector<const Access *> &members)
{
    Function &function = nest.function;
    tree type = store.value->args[1]->type;
    Value *local = function.make(Op::local, ptr_type_node),
          *before = function.make(Op::input, type);
    local->size = store.value->size;
    local->name = before->name = store.name;
    nest.promoted_scalars.push_back({store, before});
    Inserter(function, function.entry, store.value->location).store(local, before);
    if (Inserter after(function, function.exit, store.value->location);
        !nest.request.is_private_by_clause(object_of(store.base)))
        after.add(Op::output, NULL_TREE, {after.load(local, type)})->number =
            (int)nest.promoted_scalars.size();
    for (const Access *member : members)
        member->value->args[0] = local;
}

} // namespace

MaybeDiagnostic promote_some_scalars(Nest &nest,
                                     const std::function<bool(const Access &)> &is_wanted)
{
    auto promote = [&] {
        size_t known = nest.promoted_scalars.size();
        for (const Access &access : nest.accesses())
            if (access.value->args[0] == access.address)
                if (auto members = promoted_accesses(nest, access);
                    !members.empty() && is_wanted(access))
                    promote_scalar(nest, access, members);
        return nest.promoted_scalars.size() > known;
    };
    // A promoted scalar may hold a pointer, through which the next is reached.
    while (nest.rewrite(promote)) {
        if (MaybeDiagnostic problem =
                check_repeats(nest)) // a promoted scalar's value may decide a break
            return problem;
    }
    return {};
}

MaybeDiagnostic promote_scalars(Nest &nest)
{
    return promote_some_scalars(nest, [](const Access & /*unused*/) { return true; });
}

} // namespace offload
