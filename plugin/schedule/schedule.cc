// Decides how a region's loops map to GPU threads.
//
// The general variant gives each iteration of the outer loop a thread, and assumes nothing.  The
// tuned one runs inner loops in parallel too, under run-time checks:
//
//   flat   A perfect rectangular nest becomes one space of points, with the loop that walks along
//          memory on adjacent threads.
//   sweep  A point's one inner loop only reduces, and is divided among lanes and blocks.
//   team   Several lanes share a point.  They all run its code, and deal out the iterations of its
//          parallel loops among them.
//
// A contraction gets a third variant, in tiles, for when it is large.
#include "schedule/schedule.h"

#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"

namespace offload {
namespace {

class Scheduler {
public:
    explicit Scheduler(Region &region) : region(region), evolution(region.evolution) {}

    // The best first.
    vector<Variant> tune(bool trusts_census)
    {
        tuned.flat = {region.loop};
        tuned.needs_census = trusts_census;
        if (!trusts_census) {
            tuned.atomic_on_cpu = region.legality.shared;
            tuned.conditions = region.legality.unshared;
        }
        tuned.atomic_on_gpu = tuned.atomic_on_cpu;
        while (region.privates.empty() && flatten_next()) {
        }
        tuned.width = width_of(region, tuned.flat);
        // An exchange goes back to its load, and the rest need to know the iteration's number.
        bool needs_points = region.is_inspector || has_exchanges() ||
                            any_of(region.legality.stores,
                                   [](const auto &store) {
                                       return store.second.kind == StoreClass::overwriting;
                                   }) ||
                            may_veto(region, tuned);
        std::optional<Variant> tiled = needs_points ? std::nullopt : find_tiles(region, tuned);
        if (tiled && tiled->conditions.empty())
            return {*tiled};
        choose_fastest();
        if (needs_points || !choose_sweep(region, tuned))
            plan_points();
        return tiled ? vector{*tiled, tuned} : vector{tuned};
    }

private:
    Region &region;
    Evolution &evolution;
    Variant tuned;

    bool has_exchanges() const
    {
        return any_of(tuned.atomic_on_gpu, [&](const Value *store) {
            return region.legality.forms.of(store)->is_exchange;
        });
    }

    // A result's position needs each thread to take the outer iterations in order.
    void choose_fastest()
    {
        int most = adjacency(region, region.loop, tuned.flat.back());
        for (const Loop *loop : tuned.flat)
            if (int count = adjacency(region, region.loop, loop);
                count > most && (loop != region.loop || region.results.empty())) {
                most = count;
                tuned.fastest = loop;
            }
    }

    void plan_points()
    {
        for (const Loop *loop : region.function.loops)
            if (!contains(tuned.flat, loop))
                hold_sums(region, tuned, loop);
        if (region.privates.empty() && can_have_teams())
            for (const Loop *child : tuned.flat.back()->children)
                choose_team_loop(child);
        for (const Loop *loop : tuned.team) {
            tuned.lane_trips =
                evolution.apply(OFFLOAD_GREATER, tuned.lane_trips, evolution.count(loop).trips());
            tuned.lanes_coalesce |=
                adjacency(region, loop, loop) > adjacency(region, loop, tuned.fastest_loop());
        }
        choose_tallies(region, tuned);
        choose_early_loads(region, tuned);
        mark_read_only(region, tuned);
    }

    // Each point of a flat loop repeats the loads around it, so no other point may change those.
    bool leaves_outer_loads_alone(const Loop *loop, Conditions &conditions)
    {
        return all_of(region.accesses, [&](const Access &write) {
            return !write.writes() || all_of(region.accesses, [&](const Access &read) {
                if (loop->contains(read.value) || keep_apart(region, write, read, conditions))
                    return true;
                auto proof = prove_independent(evolution, loop, write, read);
                if (proof)
                    conditions.add(*proof);
                return proof.has_value();
            });
        });
    }

    // Proves the loop parallel in memory, and takes on the conditions.
    bool adopt(const Loop *loop)
    {
        bool writes_local = any_of(region.accesses, [&](const Access &a) {
            return a.writes() && loop->contains(a.value) &&
                   any_of(sources(a.base), [](const Value *v) { return v->op == Op::local; });
        });
        bool is_vouched_for = loop->header->source && loop->header->source->is_vouched_for();
        if (writes_local || (!is_vouched_for && any_of(region.function.values(), [&](Value *v) {
                return v->op == Op::call && loop->contains(v);
            })))
            return false;
        // The sums that the loop holds do not touch memory while it runs.
        auto proof =
            prove_inner_parallel(region, loop, tuned.atomic_on_gpu, [&](const Access &access) {
                return access.block()->loop == loop && is_held(region, tuned, access.value);
            });
        if (proof)
            tuned.conditions.add(*proof);
        return proof.has_value();
    }

    bool flatten_next()
    {
        const Loop *outer = tuned.flat.back();
        if (outer->children.size() != 1)
            return false;
        const Loop *inner = outer->children[0];
        if (!is_shareable(region, inner) || !is_certain(evolution, region.loop, {inner->body}))
            return false;
        for (const Block *block : outer->blocks)
            for (Value *value : block->values)
                if (!inner->contains(block) &&
                    (has_effect(value) || (result_holding(region, value) && value->op != Op::phi)))
                    return false;
        for (Value *phi : inner->header->phis())
            if (auto counter = evolution.progression(phi, inner);
                counter && !result_holding(region, phi) && !evolution.is_fixed(counter->step))
                return false;
        Conditions conditions;
        if (!scalars_allow(region, inner, false) || !leaves_outer_loads_alone(inner, conditions) ||
            !adopt(inner))
            return false;
        tuned.conditions.add(conditions);
        Poly trips = evolution.count(inner).trips();
        tuned.conditions.add_facts(evolution, trips);
        if (!trips.as_constant())
            tuned.conditions.add({{trips - 1}, {}});
        tuned.flat.push_back(inner);
        return true;
    }

    // Outside the shared loops all lanes run the same code, and only the first of them stores.
    bool can_have_teams() const
    {
        bool has_locals = any_of(region.function.values(), [](Value *v) {
            return any_of(v->args, [](Value *arg) { return arg->op == Op::local; });
        });
        // Lanes that read what other iterations write may disagree on a branch.
        bool may_diverge =
            has_exchanges() || may_veto(region, tuned) ||
            any_of(region.accesses, [&](const Access &access) {
                const Form *form = region.legality.forms.of(access.value);
                return form && (form->kind == Form::marking || form->has_companions) &&
                       region.legality.class_of(form->stores[0]).kind == StoreClass::commutative;
            });
        return !may_diverge && all_of(region.function.values(), [](Value *v) {
            return v->op != Op::call && v->op != Op::fault &&
                   !(v->op == Op::library && writes_memory(v));
        }) && all_of(region.accesses, [&](const Access &access) {
            if (!access.writes() || access.is_local())
                return true;
            // Lanes must agree on what they read, and a store to a local must reach every
            // lane's.
            return !(has_locals && !evolution.is_fixed(access.start)) &&
                   (!evolution.is_from_data(access.offset) ||
                    all_of(region.accesses, [&](const Access &other) {
                        return !other.reads() || other.start != access.start ||
                               belongs_to_update(region.updates, other.value);
                    }));
        });
    }

    bool try_team_loop(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        if (!is_shareable(region, loop) || !count.compares_counter || count.relation == NE_EXPR)
            return false;
        // Lanes count their trips from the bounds, and a narrow counter may step over its own.
        auto step = evolution.progression(count.counter, loop)->step.as_constant();
        if (!step || (absu_hwi(*step) > 1 && TYPE_PRECISION(count.counter->type) < 32) ||
            !scalars_allow(region, loop, true) || !adopt(loop))
            return false;
        tuned.team.push_back(loop);
        return true;
    }

    void choose_team_loop(const Loop *loop)
    {
        bool deeper_is_better = any_of(loop->children, [&](const Loop *child) {
            return is_shareable(region, child) &&
                   adjacency(region, child, child) > adjacency(region, child, loop);
        });
        size_t before = tuned.team.size();
        if (!deeper_is_better && try_team_loop(loop))
            return;
        for (const Loop *child : loop->children)
            choose_team_loop(child);
        if (deeper_is_better && tuned.team.size() == before)
            try_team_loop(loop);
    }
};

} // namespace

bool may_veto(const Region &region, const Variant &variant)
{
    return any_of(region.function.values(), is_veto) ||
           any_of(variant.atomic_on_gpu, [&](const Value *store) {
               return !region.legality.forms.of(store)->at_least.empty();
           });
}

Variant general_variant(const Region &region)
{
    Variant general;
    general.flat = {region.loop};
    general.atomic_on_cpu = region.legality.shared;
    general.atomic_on_cpu.insert(region.legality.maybe_shared.begin(),
                                 region.legality.maybe_shared.end());
    general.atomic_on_gpu = general.atomic_on_cpu;
    return general;
}

Outcome choose_variants(Region &region)
{
    if (region.census.slice)
        region.variants = Scheduler(region).tune(true);
    for (const Variant &variant : Scheduler(region).tune(false))
        region.variants.push_back(variant);
    // Output needs a variant in which one thread runs all of an iteration, and any call may print.
    bool splits = region.variants.back().flat.size() > 1 || !region.variants.back().team.empty();
    bool may_print =
        any_of(region.function.values(), [](Value *v) { return v->op == Op::call || is_print(v); });
    if (!region.variants.back().conditions.empty() || (splits && may_print))
        region.variants.push_back(general_variant(region));
    return {};
}

} // namespace offload
