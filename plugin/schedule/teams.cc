// Chooses the loops that the lanes of one point share.
//
// Shared loops may nest: the kernel then divides the lanes between the levels by their trips.  An
// array that one loop fills and the next reads becomes scratch, of which a team has one copy.
#include "analysis/work.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum { GUESSED_TRIPS = 32 }; // of a loop whose bounds come from data, such as a sparse row

bool is_large(const Value *local)
{
    return local->size >= OFFLOAD_LARGEST_VLA;
}

class TeamPlanner {
public:
    TeamPlanner(const Nest &nest, const Legality &legality, LoopVersion &version, bool with_scratch)
        : nest(nest), legality(legality), evolution(nest.evolution()), version(version),
          with_scratch(with_scratch)
    {
        for (Value *value : nest.function.values())
            for (Value *arg : value->args)
                if (arg->op == Op::local && !contains(locals, arg))
                    locals.push_back(arg);
    }

    bool plan(const vector<Loop *> &loops)
    {
        if ((with_scratch && locals.empty()) || !can_have_teams())
            return !with_scratch;
        for (const Loop *loop : loops)
            choose(loop);
        if (with_scratch && !settle_scratch())
            return false;
        for (const Loop *loop : loops)
            if (!version.teams.empty())
                choose_solo(loop);
        version.lane_trips = lane_trips_within(nullptr);
        version.lanes_coalesce =
            has_most_work() && any_of(version.teams.shared, [&](const Loop *loop) {
                return adjacency(nest, loop, loop) > adjacency(nest, loop, version.fastest_loop());
            });
        return true;
    }

private:
    const Nest &nest;
    const Legality &legality;
    ScalarEvolution &evolution;
    LoopVersion &version;
    bool with_scratch;
    vector<Value *> locals;

    bool can_have_teams() const
    {
        bool may_point_to_local =
            !all_of(locals, [&](Value *local) { return is_confined(nest, local); });
        // Lanes that read what other iterations write may disagree on a branch.
        bool may_diverge =
            any_of(version.atomic_on_gpu,
                   [&](const Value *store) {
                       const Form *form = legality.forms.of(store);
                       return form->needs_cas_loop || form->may_veto();
                   }) ||
            any_of(nest.accesses(), [&](const Access &access) {
                const Form *form = legality.forms.of(access.value);
                return form && (form->kind == Form::marking || form->has_companions) &&
                       legality.class_of(form->stores[0]).kind == StoreClass::commutative;
            });
        return !may_diverge && nest.stamps.empty() && all_of(nest.function.values(), [](Value *v) {
            return v->op != Op::call && !(v->op == Op::library && writes_memory(v));
        }) && all_of(nest.accesses(), [&](const Access &access) {
            if (!access.writes() || access.is_local())
                return true;
            // Lanes must agree on what they read, and a store to a local must reach every
            // lane's.
            return !(may_point_to_local && !evolution.is_fixed(access.start)) &&
                   (!evolution.is_from_data(access.offset) ||
                    all_of(nest.accesses(), [&](const Access &other) {
                        return !other.reads() || other.start != access.start ||
                               belongs_to_update(nest.updates(), other.value);
                    }));
        });
    }

    bool touches(const Loop *loop, const Value *local, unsigned flags) const
    {
        return any_of(nest.accesses(), [&](const Access &access) {
            return access.base == local && (access.flags & flags) && loop->contains(access.value);
        });
    }

    bool is_only_within(const Loop *loop, const Value *local) const
    {
        return all_of(nest.accesses(), [&](const Access &access) {
            return access.base != local || loop->contains(access.value);
        });
    }

    // Whether each lane, or each part of the team, has a copy that differs from the others.
    bool is_split(const LoopVersion &trial, const Value *local) const
    {
        return any_of(trial.teams.shared, [&](const Loop *loop) {
            return touches(loop, local, OFFLOAD_WRITE) && !contains(trial.teams.scratch, local);
        });
    }

    bool suits_locals(const LoopVersion &trial, const Loop *loop) const
    {
        return all_of(locals, [&](Value *local) {
            if (contains(trial.teams.scratch, local))
                return !is_split(version, local);
            bool is_copied_back = any_of(nest.privates, [&](const PrivateCopy &copy) {
                return copy.local == local && copy.copied_back;
            });
            // To fill a large copy for each lane would cost more than sharing the loop saves.
            return touches(loop, local, OFFLOAD_WRITE)
                       ? !is_copied_back
                       : with_scratch || !is_large(local) || !touches(loop, local, OFFLOAD_READ) ||
                             is_only_within(loop, local);
        });
    }

    // Lanes count their trips from the bounds, and a narrow counter may step over its own.
    bool can_deal(const Loop *loop) const
    {
        const Count &count = evolution.count(loop);
        if (!is_shareable(nest, loop) || !count.compares_counter || count.relation == NE_EXPR)
            return false;
        auto step = evolution.progression(count.counter, loop)->step.as_constant();
        return step && (absu_hwi(*step) == 1 || TYPE_PRECISION(count.counter->type) >= 32);
    }

    // The order of math errors is kept only for the outermost level of lanes.
    bool try_sharing(const Loop *loop)
    {
        if (!can_deal(loop) || zeros_need_order(nest, loop) ||
            (version.teams.around(loop) && has_ordered_errors(nest, loop)))
            return false;
        LoopVersion trial = version;
        if (!scalars_allow(nest, loop, true, &trial) ||
            !adopt_loop(nest, legality, trial, loop, Atomics::if_asked_for,
                        with_scratch ? &trial.teams.scratch : nullptr) ||
            !suits_locals(trial, loop))
            return false;
        trial.teams.shared.push_back(loop);
        version = std::move(trial);
        return true;
    }

    bool only_counts(const Loop *loop) const
    {
        return scalars_allow(nest, loop, false) &&
               all_of(loop->header->phis(), [&](Value *phi) { return !result_holding(nest, phi); });
    }

    // In `for t: for i: y[i] += ...`, a lane that keeps to one i has its sum in a register.
    void try_sinking(const Loop *loop)
    {
        const Loop *inner = loop->children.size() == 1 ? loop->children[0] : nullptr;
        if (!contains(version.teams.shared, inner) || contains(version.teams.shared, loop) ||
            !inner->children.empty() || !is_shareable(nest, loop) || !only_counts(loop) ||
            !only_counts(inner) || combines_lanes(nest, version, inner) ||
            !is_counted_before(nest, inner, loop) || !is_in_body(loop, inner->header) ||
            has_ordered_errors(nest, loop))
            return;
        LoopVersion trial = version;
        trial.teams.sunk.push_back(loop);
        hold_updates(nest, legality, trial, loop);
        if (trial.held.size() > version.held.size() &&
            all_of(nest.accesses(), [&](const Access &write) {
                return !write.writes() || !loop->contains(write.value) ||
                       (inner->contains(write.value) &&
                        (contains(trial.held, write.value) ||
                         trial.atomic_on_gpu.count(write.value)) &&
                        can_delay_sum(nest, legality, write, loop, trial.conditions));
            }))
            version = std::move(trial);
    }

    void choose(const Loop *loop)
    {
        try_sharing(loop);
        for (const Loop *child : loop->children)
            choose(child);
        try_sinking(loop);
    }

    // A thread has an arena only if no team has scratch, so all that is large must be scratch.
    bool settle_scratch()
    {
        Teams &teams = version.teams;
        bool is_wanted = !teams.scratch.empty();
        for (Value *local : locals)
            if (is_large(local) && !contains(teams.scratch, local)) {
                if (!is_confined(nest, local) || is_split(version, local))
                    return false;
                teams.scratch.push_back(local);
                is_wanted |= any_of(teams.shared, [&](const Loop *loop) {
                    return touches(loop, local, OFFLOAD_READ);
                });
            }
        for (const Value *local : teams.scratch) {
            Poly bytes = local->size;
            for (const auto &[array, size] : nest.array_sizes)
                bytes = array == local ? evolution.apply(OFFLOAD_GREATER, size, 0) : bytes;
            teams.scratch_bytes = teams.scratch_bytes + bytes + std::max(local->align, 16U);
        }
        return is_wanted;
    }

    // Whether all that it leaves behind is in memory that the other lanes see.
    bool can_run_solo(const Loop *loop) const
    {
        return loop->test && !loop->has_other_exits && loop->exit->phis().empty() &&
               any_of(nest.accesses(),
                      [&](const Access &access) {
                          return access.writes() && loop->contains(access.value);
                      }) &&
               all_of(locals,
                      [&](Value *local) {
                          return contains(version.teams.scratch, local) ||
                                 !touches(loop, local, OFFLOAD_WRITE);
                      }) &&
               all_of(nest.function.values(),
                      [&](const Value *value) {
                          return loop->contains(value) ? value->op != Op::fault
                                                       : !any_of(value->args, [&](Value *arg) {
                                                             return loop->contains(arg);
                                                         });
                      }) &&
               !any_of(nest.function.blocks, [&](const Block *block) {
                   return !loop->contains(block) && block->test && loop->contains(block->test);
               });
    }

    void choose_solo(const Loop *loop)
    {
        Teams &teams = version.teams;
        if (contains(teams.shared, loop) && teams.within(loop).empty())
            return;
        if (!any_of(teams.shared, [&](const Loop *shared) { return loop->contains(shared); }) &&
            can_run_solo(loop))
            teams.solo.push_back(loop);
        else
            for (const Loop *child : loop->children)
                choose_solo(child);
    }

    Poly lane_trips_within(const Loop *outer) const
    {
        Poly most = outer ? 1 : 0;
        for (const Loop *loop : version.teams.within(outer)) {
            Poly trips = evolution.apply(OFFLOAD_GREATER, evolution.count(loop).trips(), 0);
            if (evolution.is_from_data(trips))
                trips = GUESSED_TRIPS;
            most = evolution.apply(OFFLOAD_GREATER, most, trips * lane_trips_within(loop));
        }
        return most;
    }

    // Every lane repeats the rest.
    bool has_most_work() const
    {
        auto is_shared = [&](const Value *value) {
            return version.teams.around(value->block->loop);
        };
        const Loop *point = version.flat.back();
        return typical_work(evolution, point, is_shared) >=
               typical_work(evolution, point, [&](const Value *value) {
                   return !is_shared(value);
               }) / 2;
    }
};

} // namespace

bool choose_teams(const Nest &nest, const Legality &legality, LoopVersion &version,
                  const vector<Loop *> &loops, bool with_scratch)
{
    return TeamPlanner(nest, legality, version, with_scratch).plan(loops);
}

bool has_ordered_errors(const Nest &nest, const Loop *loop)
{
    return mixes_math_errors(nest.function) &&
           any_of(loop->blocks, [](Block *block) { return any_of(block->values, may_set_errno); });
}

bool is_counted_before(const Nest &nest, const Loop *loop, const Loop *outer)
{
    const Count &count = nest.evolution().count(loop);
    auto is_inside = [&](const Value *value) { return outer->contains(value); };
    return all_of(vector{count.bound, loop->initial(count.counter)}, [&](const Value *root) {
        return all_of(sources(root, is_inside), [&](const Value *value) {
            if (!is_inside(value) || (value->op > Op::phi && value->op < Op::load))
                return true;
            return value->op == Op::load && !is_real(value->type) &&
                   access_of(nest, value).offset.as_constant() &&
                   object_of(access_of(nest, value).base) &&
                   nest.evolution().fixed_load(nest.evolution().function.value_with(value->id));
        });
    });
}

bool combines_lanes(const Nest &nest, const LoopVersion &version, const Loop *loop)
{
    return any_of(version.held,
                  [&](const Value *store) { return version.holder_of(store) == loop; }) ||
           any_of(loop->header->phis(), [&](Value *phi) {
               return !is_counter(nest.evolution(), phi, loop) && !result_holding(nest, phi) &&
                      !is_position(phi);
           });
}

} // namespace offload
