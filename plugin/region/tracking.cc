// An inspector serves if the loop leaves alone what it reads.  Otherwise the loop itself must track
// as it runs, and be undone at a conflict.
#include "region/tracking.h"

#include "ir/graph.h"
#include "region/inspector.h"

namespace offload {

namespace {

bool is_surely_checkable(const Nest &nest, const Conditions &conditions)
{
    return conditions.not_negative.empty() && all_of(conditions.disjoint, [&](const auto &pair) {
               return all_of(vector{&pair.first, &pair.second}, [&](const Access *access) {
                   return !access->reads() || (nest.evolution().is_fixed(access->start) &&
                                               !nest.evolution().is_from_data(access->offset));
               });
           });
}

// For a loop that was found: whether it reads x[col[k]] from what may be the allocation it writes.
bool gathers_beside_writes(const Nest &nest, const Legality &legality)
{
    return any_of(legality.hoped.disjoint, [&](const auto &pair) {
        const auto &[write, read] = pair;
        return !read.writes() && nest.evolution().is_from_data(read.offset) &&
               nest.evolution().is_fixed(read.start) && !object_of(read.base) &&
               !object_of(write.base);
    });
}

// What runs in every iteration, at addresses that the runtime knows, is right whatever was read.
bool needs_confining(const Nest &nest, const Legality &legality, const Access &access)
{
    ScalarEvolution &evolution = nest.evolution();
    if (access.is_local())
        return evolution.is_from_data(access.offset + access.width);
    return legality.by_closure || !evolution.is_fixed(access.start) ||
           evolution.is_from_data(access.offset + access.width) ||
           !is_certain(evolution, nest.loop(), {access.block()});
}

// Speculation cannot hold a store back for a later iteration's.
unsigned speculative_mode(const Legality &legality, const Access &access)
{
    const Form *shared = legality.by_closure && access.address == access.value->args[0]
                             ? form_shared_with_callees(legality.forms, access.value)
                             : nullptr;
    unsigned mode = shared ? *fixed_mode(*shared) : legality.tracking_of(access).mode;
    return mode == OFFLOAD_MODE_OVERWRITE ? unsigned(OFFLOAD_MODE_EXCLUSIVE) : mode;
}

// In `a[k] = f(a[k])` the load claims the bytes for the store, which saves most of the atomic
// operations on tags.
void let_loads_claim(const Nest &nest, std::map<AccessKey, Watch> &watches)
{
    for (const Access &store : nest.accesses()) {
        auto own = watches.find({store.value, store.address});
        if (store.value->op != Op::store || own == watches.end() ||
            own->second.mode != OFFLOAD_MODE_EXCLUSIVE)
            continue;
        const Loop *loop = store.block()->loop;
        if (!loop || loop->has_other_exits || !always_passes(loop, {store.block()}))
            continue;
        for (const Access &read : nest.accesses()) {
            Value *load = read.value;
            auto first = watches.find({load, store.address});
            if (load->op != Op::load || load->size != store.value->size || first == watches.end() ||
                first->second.mode > OFFLOAD_MODE_READ || load->block->loop != loop ||
                !is_in_body(loop, load->block) || !precedes(load, store.value) ||
                nest.evolution().fixed_load(load))
                continue;
            first->second = own->second;
            own->second.is_claimed = true;
            break;
        }
    }
}

std::map<AccessKey, Watch> choose_watches(const Nest &nest, const Legality &legality,
                                          bool speculates)
{
    std::map<AccessKey, Watch> watches;
    for (const Access &access : nest.accesses()) {
        AccessKey key = {access.value, access.address};
        Legality::Tracked tracked = legality.tracking_of(access);
        if (legality.tracked.count(key) || (speculates && needs_confining(nest, legality, access)))
            watches[key] = {speculates ? speculative_mode(legality, access) : tracked.mode,
                            tracked.site};
    }
    let_loads_claim(nest, watches);
    return watches;
}

} // namespace

Tracking plan_tracking(const Nest &nest, const Legality &legality)
{
    const LoopRequest &request = nest.request;
    Tracking tracking;
    if (!request.is_vouched_for()) {
        if (request.may_speculate() ||
            (request.may_inspect && gathers_beside_writes(nest, legality)))
            tracking.inspector = make_inspector(nest, legality);
        if (request.may_speculate())
            tracking.census = make_census(nest, legality);
        tracking.speculates = request.may_speculate() && legality.tracks() &&
                              (!tracking.inspector.slice || legality.by_closure ||
                               !is_surely_checkable(nest, tracking.inspector.inputs_unchanged));
    }
    if (tracking.is_possible() || request.is_vouched_for())
        tracking.watches = choose_watches(nest, legality, tracking.speculates);
    return tracking;
}

} // namespace offload
