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
// A contraction gets another version, in tiles, for when it is large.  With few points a nest may
// have two more: one that flattens further at the price of atomic updates, and one whose teams have
// scratch.
#include "schedule/schedule.h"

#include "analysis/work.h"
#include "ir/graph.h"
#include "ir/library.h"

namespace offload {
namespace {

enum {
    FEW_THREADS = 1 << 15, // they leave most of a GPU idle
    LONG_LOOP = 64         // trips
};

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
        while (flatten_next(Atomics::if_asked_for)) {
        }
        // A CAS loop goes back to its load, and the rest need to know the iteration's number.
        bool needs_points =
            nest.request.is_inspector || !nest.privates.empty() ||
            any_of(tuned.atomic_on_gpu,
                   [&](const Value *store) { return legality.forms.of(store)->needs_cas_loop; }) ||
            any_of(
                legality.stores,
                [](const auto &store) { return store.second.kind == StoreClass::overwriting; }) ||
            may_veto(nest, legality, tuned);
        std::optional<LoopVersion> tiled =
            needs_points ? std::nullopt : find_tiles(nest, legality, tuned);
        if (tiled && tiled->conditions.empty())
            return {*tiled};
        vector<LoopVersion> versions;
        if (tiled)
            versions.push_back(*tiled);
        Scheduler broad = *this;
        choose_fastest();
        if (!needs_points && choose_inner_reduction(nest, legality, tuned)) {
            versions.push_back(tuned);
            return versions;
        }
        vector<LoopVersion> narrow = plan_points(tuned.flat.back()->children);
        if (!needs_points && !tiled)
            versions = broad.broaden(narrow[0]);
        versions.insert(versions.end(), narrow.begin(), narrow.end());
        return versions;
    }

    // With a thread for each point, so that no sum is reordered.
    LoopVersion tune_shortcut()
    {
        tuned.flat = {nest.loop()};
        while (flatten_next(Atomics::if_asked_for)) {
        }
        choose_fastest();
        choose_early_loads(nest, legality, tuned);
        mark_read_only(nest, legality, inspections, tuned);
        mark_unaliased(nest, legality, inspections, tuned);
        return tuned;
    }

    LoopVersion tune_waves(const LoopVersion &waves)
    {
        vector<Loop *> inside;
        for (const Loop *cell : (tuned = waves).waves.cells)
            inside.insert(inside.end(), cell->children.begin(), cell->children.end());
        tuned.width = width_of(nest, tuned.flat);
        return plan_points(inside).back();
    }

private:
    const Nest &nest;
    const Legality &legality;
    Inspections inspections;
    ScalarEvolution &evolution;
    LoopVersion tuned;

    // False if it can never hold.
    static bool require(LoopVersion &version, const Poly &not_negative)
    {
        if (!not_negative.as_constant())
            version.conditions.add({{not_negative}, {}});
        return not_negative.as_constant().value_or(0) >= 0;
    }

    Poly points_of(const LoopVersion &version) const
    {
        return evolution.count(nest.loop()).trips() * version.width;
    }

    // For the sizes at which `narrow` leaves most of a GPU idle.
    vector<LoopVersion> broaden(const LoopVersion &narrow)
    {
        const vector<Loop *> &next = tuned.flat.back()->children;
        Poly lanes = evolution.apply(OFFLOAD_LESSER, narrow.lane_trips + 1, OFFLOAD_BLOCK_THREADS);
        if (next.size() != 1 || next[0]->children.empty() ||
            contains(narrow.teams.shared, next[0]) || !evolution.is_fixed(points_of(narrow)) ||
            !require(tuned, Poly(FEW_THREADS) - points_of(narrow) * lanes) ||
            !flatten_next(Atomics::freely))
            return {};
        while (flatten_next(Atomics::freely)) {
        }
        choose_fastest();
        return {plan_points(tuned.flat.back()->children).back()};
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

    // The last has no scratch.  With many points, a thread does better to have its own arrays,
    // unless their loops are long.
    vector<LoopVersion> plan_points(const vector<Loop *> &inner_loops)
    {
        for (const Loop *loop : nest.function.loops)
            if (!contains(tuned.flat, loop) && !contains(tuned.waves.cells, loop))
                hold_updates(nest, legality, tuned, loop);
        vector<LoopVersion> versions = {tuned, tuned};
        LoopVersion &sharing = versions[0];
        if (tuned.has_waves() || !choose_teams(nest, legality, sharing, inner_loops, true) ||
            !require(sharing,
                     evolution.apply(OFFLOAD_GREATER, Poly(FEW_THREADS) - points_of(sharing),
                                     sharing.lanes_coalesce ? sharing.lane_trips - LONG_LOOP : -1)))
            versions.erase(versions.begin());
        choose_teams(nest, legality, versions.back(), inner_loops, false);
        for (LoopVersion &version : versions) {
            forward_stores(nest, version);
            choose_array_reductions(nest, legality, version);
            choose_early_loads(nest, legality, version);
            mark_read_only(nest, legality, inspections, version);
            mark_unaliased(nest, legality, inspections, version);
        }
        if (versions[0].conditions.empty())
            versions.resize(1);
        return versions;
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

    bool flatten_next(Atomics atomics)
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
        LoopVersion trial = tuned;
        if (!scalars_allow(nest, inner, false, &trial) ||
            !leaves_outer_loads_alone(inner, trial.conditions) ||
            !adopt_loop(nest, legality, trial, inner, atomics))
            return false;
        tuned = std::move(trial);
        Poly trips = evolution.count(inner).trips();
        tuned.conditions.add_facts(evolution, trips);
        require(tuned, trips - 1);
        tuned.flat.push_back(inner);
        tuned.width = width_of(nest, tuned.flat);
        return true;
    }
};

// A thread keeps each of its points' values in registers while the block scans.  More points spread
// the cost of looking back.
void plan_scans(const Nest &nest, LoopVersion &version)
{
    enum { REGISTER_BYTES = 256, SHARED_BYTES = 128, UNROLLED_OPERATIONS = 640 };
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
    int &points = version.points_ahead = nest.loop()->children.empty() ? MOST_SCANNED_POINTS : 1;
    while (points > 1 && (points * bytes > REGISTER_BYTES ||
                          points * shared > SHARED_BYTES / (int64_t)nest.scans.size() ||
                          points * own_operations(nest.loop()) > UNROLLED_OPERATIONS))
        points /= 2;
}

Schedule with_only(LoopVersion version)
{
    Conditions conditions = std::exchange(version.conditions, {});
    return {{version}, conditions};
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
        return waves ? with_only(Scheduler(nest, legality, inspections).tune_waves(*waves))
                     : Schedule();
    }
    if (!nest.scans.empty() || nest.request.is_ordered || !why_cpu_only(nest).empty())
        return {{general_version(nest, legality)}};
    if (nest.request.shortcut)
        return with_only(Scheduler(nest, legality, inspections).tune_shortcut());
    vector<LoopVersion> versions;
    if (inspections.has_census)
        versions = Scheduler(nest, legality, inspections).tune(true);
    for (const LoopVersion &version : Scheduler(nest, legality, inspections).tune(false))
        versions.push_back(version);
    // Output needs a version in which one thread runs all of an iteration, and any call may print.
    bool splits = versions.back().flat.size() > 1 || !versions.back().teams.empty();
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
