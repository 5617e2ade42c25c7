// Decides how a region's loops map to GPU threads.
//
// The general version gives each iteration of the outer loop a thread, and assumes nothing.  The
// tuned one runs inner loops in parallel too, under run-time checks:
//
//   flat   A perfect rectangular nest becomes one space of points, with the loop that walks along
//          memory on adjacent threads.
//   inner reduction  A point's one inner loop only reduces, and is divided among lanes and blocks.
//   team   Several lanes share a point.  They all run its code, and deal out the iterations of its
//          parallel loops among them.
//
// A contraction gets another version, in tiles, for when it is large.  So does a nest whose lanes
// could share loops at two depths: with few points, they take the outer ones.
#include "schedule/schedule.h"

#include "analysis/work.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"

namespace offload {
namespace {

class Scheduler {
public:
    Scheduler(const Nest &nest, const Legality &legality, Inspections inspections)
        : nest(nest), legality(legality), inspections(inspections), evolution(nest.evolution())
    {
    }

    // The best first.
    vector<LoopVersion> tune(bool trusts_census)
    {
        tuned.flat = {nest.loop()};
        tuned.needs_census = trusts_census;
        if (!trusts_census) {
            tuned.atomic_on_cpu = legality.shared;
            tuned.conditions = legality.unshared;
        }
        tuned.atomic_on_gpu = tuned.atomic_on_cpu;
        while (flatten_next()) {
        }
        tuned.width = width_of(nest, tuned.flat);
        // A CAS loop goes back to its load, and the rest need to know the iteration's number.
        bool needs_points = nest.request.is_inspector || !nest.privates.empty() ||
                            has_cas_loops() ||
                            any_of(legality.stores,
                                   [](const auto &store) {
                                       return store.second.kind == StoreClass::overwriting;
                                   }) ||
                            may_veto(nest, legality, tuned);
        std::optional<LoopVersion> tiled =
            needs_points ? std::nullopt : find_tiles(nest, legality, tuned);
        if (tiled && tiled->conditions.empty())
            return {*tiled};
        choose_fastest();
        vector<LoopVersion> versions;
        if (tiled)
            versions.push_back(*tiled);
        if (needs_points || !choose_inner_reduction(nest, legality, tuned)) {
            Scheduler shallow = *this;
            plan_points(tuned.flat.back()->children);
            if (auto version = shallow.with_outer_teams(tuned))
                versions.push_back(*version);
        }
        versions.push_back(tuned);
        return versions;
    }

    LoopVersion tune_waves(const LoopVersion &waves)
    {
        vector<Loop *> inside;
        for (const Loop *cell : (tuned = waves).waves.cells)
            inside.insert(inside.end(), cell->children.begin(), cell->children.end());
        tuned.width = width_of(nest, tuned.flat);
        plan_points(inside);
        return tuned;
    }

private:
    const Nest &nest;
    const Legality &legality;
    Inspections inspections;
    ScalarEvolution &evolution;
    LoopVersion tuned;
    bool prefers_outer = false; // loops, for lanes to share

    std::optional<LoopVersion> with_outer_teams(const LoopVersion &deep)
    {
        enum { FEW_POINTS = 2048 }; // with a warp each, they leave most of a GPU idle
        Poly room = Poly(FEW_POINTS) - evolution.count(nest.loop()).trips() * tuned.width;
        if (room.as_constant().value_or(0) < 0 ||
            !any_of(deep.team, [&](const Loop *loop) { return loop->parent != tuned.flat.back(); }))
            return {};
        prefers_outer = true;
        plan_points(tuned.flat.back()->children);
        Poly outer = 0, inner = 0;
        for (const Loop *loop : tuned.team)
            for (const Loop *other : deep.team)
                if (loop != other && loop->contains(other)) {
                    outer = evolution.count(loop).trips();
                    inner = evolution.count(other).trips();
                }
        if (outer == 0 || !evolution.is_fixed(outer) || !evolution.is_fixed(inner))
            return {};
        tuned.conditions.add({{room, outer - inner}, {}});
        return tuned;
    }

    bool has_cas_loops() const
    {
        return any_of(tuned.atomic_on_gpu,
                      [&](const Value *store) { return legality.forms.of(store)->needs_cas_loop; });
    }

    // A result's position needs each thread to take the outer iterations in order.
    void choose_fastest()
    {
        int most = adjacency(nest, nest.loop(), tuned.flat.back());
        for (const Loop *loop : tuned.flat)
            if (int count = adjacency(nest, nest.loop(), loop);
                count > most && (loop != nest.loop() || nest.results.empty())) {
                most = count;
                tuned.fastest = loop;
            }
    }

    void plan_points(const vector<Loop *> &inner_loops)
    {
        for (const Loop *loop : nest.function.loops)
            if (!contains(tuned.flat, loop) && !contains(tuned.waves.cells, loop))
                hold_sums(nest, legality, tuned, loop);
        if (nest.privates.empty() && can_have_teams())
            for (const Loop *child : inner_loops)
                choose_team_loop(child);
        for (const Loop *loop : tuned.team) {
            tuned.lane_trips =
                evolution.apply(OFFLOAD_GREATER, tuned.lane_trips, evolution.count(loop).trips());
            tuned.lanes_coalesce |=
                adjacency(nest, loop, loop) > adjacency(nest, loop, tuned.fastest_loop());
        }
        forward_stores(nest, tuned);
        choose_array_reductions(nest, legality, tuned);
        choose_early_loads(nest, legality, tuned);
        mark_read_only(nest, legality, inspections, tuned);
    }

    // Each point of a flat loop repeats the loads around it, so no other point may change those.
    bool leaves_outer_loads_alone(const Loop *loop, Conditions &conditions)
    {
        return all_of(nest.accesses(), [&](const Access &write) {
            return !write.writes() || all_of(nest.accesses(), [&](const Access &read) {
                if (loop->contains(read.value) || keep_apart(nest, write, read, conditions))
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
        Conditions conditions;
        std::set<const Value *> own;
        bool writes_local = any_of(nest.accesses(), [&](const Access &a) {
            if (!a.writes() || !loop->contains(a.value) || own.count(a.base))
                return false;
            if (a.is_local() && is_local_to_trip(nest, loop, a.base, conditions))
                return !own.insert(a.base).second;
            return any_of(sources(a.base), [](const Value *v) { return v->op == Op::local; });
        });
        bool is_vouched_for = loop->header->source && loop->header->source->is_vouched_for();
        if (writes_local || (!is_vouched_for && any_of(nest.function.values(), [&](Value *v) {
                return v->op == Op::call && loop->contains(v);
            })))
            return false;
        // The sums that the loop holds do not touch memory while it runs.
        auto proof = prove_inner_parallel(
            nest, legality, loop, tuned.atomic_on_gpu, [&](const Access &access) {
                return own.count(access.base) ||
                       (access.block()->loop == loop && is_held(nest, tuned, access.value));
            });
        if (proof) {
            tuned.conditions.add(*proof);
            tuned.conditions.add(conditions);
        }
        return proof.has_value();
    }

    // Each point would raise an outer call's error again, after those of the points before it.
    bool repeats_errors_around(const Loop *loop) const
    {
        auto has_error = [&](bool inside) {
            return any_of(nest.function.values(), [&](const Value *value) {
                return may_reach_errno(value) && loop->contains(value) == inside;
            });
        };
        return mixes_math_errors(nest.function) && has_error(true) && has_error(false);
    }

    bool flatten_next()
    {
        const Loop *outer = tuned.flat.back();
        if (outer->children.size() != 1)
            return false;
        const Loop *inner = outer->children[0];
        if (!is_shareable(nest, inner) || !is_certain(evolution, nest.loop(), {inner->body}))
            return false;
        for (const Block *block : outer->blocks)
            for (Value *value : block->values)
                if (!inner->contains(block) &&
                    (has_effect(value) || (result_holding(nest, value) && value->op != Op::phi)))
                    return false;
        if (repeats_errors_around(inner))
            return false;
        for (Value *phi : inner->header->phis())
            if (auto counter = evolution.progression(phi, inner);
                counter && !result_holding(nest, phi) && !evolution.is_fixed(counter->step))
                return false;
        Conditions conditions;
        if (!scalars_allow(nest, inner, false) || !leaves_outer_loads_alone(inner, conditions) ||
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
        bool has_locals = any_of(nest.function.values(), [](Value *v) {
            return any_of(v->args, [](Value *arg) { return arg->op == Op::local; });
        });
        // Lanes that read what other iterations write may disagree on a branch.
        bool may_diverge =
            has_cas_loops() || may_veto(nest, legality, tuned) ||
            any_of(nest.accesses(), [&](const Access &access) {
                const Form *form = legality.forms.of(access.value);
                return form && (form->kind == Form::marking || form->has_companions) &&
                       legality.class_of(form->stores[0]).kind == StoreClass::commutative;
            });
        return !may_diverge && all_of(nest.function.values(), [](Value *v) {
            return v->op != Op::call && v->op != Op::fault &&
                   !(v->op == Op::library && writes_memory(v));
        }) && all_of(nest.accesses(), [&](const Access &access) {
            if (!access.writes() || access.is_local())
                return true;
            // Lanes must agree on what they read, and a store to a local must reach every
            // lane's.
            return !(has_locals && !evolution.is_fixed(access.start)) &&
                   (!evolution.is_from_data(access.offset) ||
                    all_of(nest.accesses(), [&](const Access &other) {
                        return !other.reads() || other.start != access.start ||
                               belongs_to_update(nest.updates(), other.value);
                    }));
        });
    }

    // Each lane would have to fill a copy of its own, which costs more than sharing the loop saves.
    bool reads_large_local(const Loop *loop) const
    {
        return any_of(nest.accesses(), [&](const Access &write) {
            return write.writes() && write.is_local() && !loop->contains(write.value) &&
                   write.base->size >= OFFLOAD_LARGEST_VLA &&
                   any_of(nest.accesses(), [&](const Access &read) {
                       return read.base == write.base && loop->contains(read.value);
                   });
        });
    }

    bool try_team_loop(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        if (!is_shareable(nest, loop) || !count.compares_counter || count.relation == NE_EXPR ||
            reads_large_local(loop))
            return false;
        // Lanes count their trips from the bounds, and a narrow counter may step over its own.
        auto step = evolution.progression(count.counter, loop)->step.as_constant();
        if (!step || (absu_hwi(*step) > 1 && TYPE_PRECISION(count.counter->type) < 32) ||
            !scalars_allow(nest, loop, true) || zeros_need_order(nest, loop) || !adopt(loop))
            return false;
        tuned.team.push_back(loop);
        return true;
    }

    void choose_team_loop(const Loop *loop)
    {
        bool deeper_is_better = !prefers_outer && any_of(loop->children, [&](const Loop *child) {
            return is_shareable(nest, child) &&
                   adjacency(nest, child, child) > adjacency(nest, child, loop);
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

// A thread keeps each of its points' values in registers while the block scans.  More points spread
// the cost of looking back.
void plan_scans(const Nest &nest, LoopVersion &version)
{
    enum { MOST_POINTS = 32, REGISTER_BYTES = 256, SHARED_BYTES = 128, UNROLLED_OPERATIONS = 640 };
    int64_t bytes = 0, shared = 0;
    for (const Scan &scan : nest.scans) {
        int64_t size = std::max<int64_t>(int_size_in_bytes(scan.type), 4);
        bytes += size;
        shared += size * (1 + scan.scales + scan.flags);
        version.early.push_back(scan.phi);
        for (Value *value : scan.kept)
            if (!contains(version.early, value)) {
                version.early.push_back(value);
                bytes += int_size_in_bytes(value->type);
            }
    }
    int &points = version.points_ahead = nest.loop()->children.empty() ? MOST_POINTS : 1;
    while (points > 1 && (points * bytes > REGISTER_BYTES ||
                          points * shared > SHARED_BYTES / (int64_t)nest.scans.size() ||
                          points * own_operations(nest.loop()) > UNROLLED_OPERATIONS))
        points /= 2;
}

} // namespace

string why_cpu_only(const Nest &nest)
{
    for (const Value *value : nest.function.values())
        if (string what = describe_cpu_only(value); !what.empty())
            return what + " cannot run on a GPU";
    return "";
}

bool may_veto(const Nest &nest, const Legality &legality, const LoopVersion &version)
{
    return any_of(nest.function.values(), is_veto) || any_of(nest.function.values(), is_stop) ||
           any_of(nest.function.values(), is_heap_call_of_program) ||
           any_of(version.atomic_on_gpu,
                  [&](const Value *store) { return legality.forms.of(store)->may_veto(); });
}

LoopVersion general_version(const Nest &nest, const Legality &legality)
{
    LoopVersion general;
    general.flat = {nest.loop()};
    general.atomic_on_cpu = legality.shared;
    general.atomic_on_cpu.insert(legality.maybe_shared.begin(), legality.maybe_shared.end());
    general.atomic_on_gpu = general.atomic_on_cpu;
    if (!nest.scans.empty())
        plan_scans(nest, general);
    return general;
}

Schedule choose_schedule(const Nest &nest, const Legality &legality, Inspections inspections)
{
    if (nest.request.has_wavefronts) {
        auto waves = find_wavefronts(nest, legality);
        if (!waves)
            return {};
        LoopVersion version = Scheduler(nest, legality, inspections).tune_waves(*waves);
        Conditions conditions = std::exchange(version.conditions, {}); // there is no other version
        return {{version}, conditions};
    }
    if (!nest.scans.empty() || nest.request.is_ordered || !why_cpu_only(nest).empty())
        return {{general_version(nest, legality)}};
    vector<LoopVersion> versions;
    if (inspections.has_census)
        versions = Scheduler(nest, legality, inspections).tune(true);
    for (const LoopVersion &version : Scheduler(nest, legality, inspections).tune(false))
        versions.push_back(version);
    // Output needs a version in which one thread runs all of an iteration, and any call may print.
    bool splits = versions.back().flat.size() > 1 || !versions.back().team.empty();
    bool may_print =
        any_of(nest.function.values(), [](Value *v) { return v->op == Op::call || is_print(v); });
    if (!versions.back().conditions.empty() || (splits && may_print))
        versions.push_back(general_version(nest, legality));
    Schedule schedule = {std::move(versions)};
    if (!nest.request.is_marked() && !nest.request.is_inspector)
        if (auto breadth = breadth_condition(nest, schedule.versions[0]))
            schedule.pays.not_negative = {*breadth};
    return schedule;
}

} // namespace offload
