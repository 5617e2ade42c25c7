// An inspector serves if the loop leaves alone what it reads.  Otherwise the loop itself must track
// as it runs, and be undone at a conflict.
#include "region/tracking.h"

#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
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

// Whether what the load finds matters beyond its own element, as a slot or a depth does.
bool steers(const Nest &nest, const Access &read)
{
    vector<Value *> reached = dependents(find_users(nest.function), {read.value});
    return any_of(nest.loop()->blocks,
                  [&](Block *block) { return contains(reached, block->test); }) ||
           any_of(nest.accesses(), [&](const Access &other) {
               return contains(reached, other.value) &&
                      (other.start != read.start || other.offset != read.offset);
           });
}

// Groups change the order of the iterations, which nothing but their memory may depend on.
bool can_reorder(const Nest &nest, const Legality &legality)
{
    return nest.request.is_ours() && !legality.by_closure && nest.privates.empty() &&
           nest.scans.empty() && !any_of(nest.function.values(), is_print) &&
           !any_of(nest.results, [](const Result &result) { return result.position; });
}

void choose_key(const Nest &nest, const Legality &legality, Tracking &tracking)
{
    ScalarEvolution &evolution = nest.evolution();
    auto is_unproved = [&](const Access &access) {
        return legality.tracking_of(access).is_unproved;
    };
    auto is_element_written = [&](const Access &read) {
        return any_of(nest.accesses(), [&](const Access &write) {
            return write.writes() && write.start == read.start &&
                   (write.offset - read.offset).as_constant() && is_unproved(write);
        });
    };
    for (const Access &read : nest.accesses()) {
        if (read.value->op != Op::load || !is_unproved(read) || read.block()->loop != nest.loop() ||
            !evolution.is_fixed(read.start) || evolution.is_fixed(read.offset) ||
            !is_element_written(read) || !steers(nest, read))
            continue;
        auto can_run = [&](const Needed &needs) {
            return !any_of(needs.values, has_effect) &&
                   !any_of(nest.accesses(),
                           [&](const Access &access) {
                               return needs.values.count(access.value) && is_unproved(access);
                           }) &&
                   !any_of(nest.results, [&](const Result &result) {
                       return needs.values.count(result.variable.phi);
                   });
        };
        vector<Block *> guards = branches_to_dead_ends(nest.function);
        erase_if(guards,
                 [&](Block *branch) { return !can_run(find_needs(nest.function, {}, {branch})); });
        Needed needs = find_needs(nest.function, {read.address}, guards);
        if (!can_run(needs) || !read.address->block)
            continue;
        tracking.key = &read;
        tracking.key_probe = needs;
        return;
    }
}

} // namespace

Tracking plan_tracking(const Nest &nest, const Legality &legality)
{
    const LoopRequest &request = nest.request;
    Tracking tracking;
    if (!request.is_vouched_for() && !request.is_ordered) {
        if (request.may_speculate() ||
            (request.may_inspect && gathers_beside_writes(nest, legality)))
            tracking.inspector = make_inspector(nest, legality);
        if (request.may_speculate())
            tracking.census = make_census(nest, legality);
        bool has_kernels = request.may_speculate() && why_cpu_only(nest).empty();
        if (has_kernels && can_reorder(nest, legality))
            choose_key(nest, legality, tracking);
        tracking.speculates = has_kernels && legality.tracks() &&
                              (!tracking.inspector.slice || tracking.key || legality.by_closure ||
                               !is_surely_checkable(nest, tracking.inspector.inputs_unchanged));
    }
    if (tracking.is_possible() || request.is_vouched_for())
        tracking.watches = choose_watches(nest, legality, tracking.speculates);
    return tracking;
}

} // namespace offload
