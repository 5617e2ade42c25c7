// Decides how a region's loops map to GPU threads.
//
// The general variant gives each iteration of the outer loop a thread, and assumes nothing.  The
// tuned one runs inner loops in parallel too, under run-time checks:
//
//   flat   A perfect rectangular nest becomes one space of points, the innermost loop on adjacent
//          threads.
//   team   Several lanes share a point.  They all run its code, and deal out the iterations of its
//          parallel loops among them.
#include "ir/graph.h"
#include "ir/library.h"
#include "region/region.h"

namespace offload {
namespace {

// Shorter loops are better unrolled by one thread.
enum { SHORTEST_SHARED = 16 };

class Scheduler {
public:
    explicit Scheduler(Region &region)
        : region(region), evolution(region.evolution), users(find_users(region.function))
    {
    }

    Variant tune()
    {
        tuned.flat = {region.loop};
        find_shared_updates(region, region.loop, tuned.atomic_on_cpu, &tuned.conditions);
        tuned.atomic_on_gpu = tuned.atomic_on_cpu;
        if (!region.privates.empty())
            return tuned;
        while (flatten_next()) {
        }
        if (can_have_teams())
            for (const Loop *child : tuned.flat.back()->children)
                choose_team_loop(child);
        tuned.lanes_coalesce = any_of(tuned.team, [&](const Loop *loop) {
            return adjacency(loop, loop) > adjacency(loop, tuned.flat.back());
        });
        return tuned;
    }

private:
    Region &region;
    Evolution &evolution;
    std::map<const Value *, vector<Value *>> users;
    Variant tuned;

    const Result *result_holding(const Value *value) const
    {
        for (const Result &result : region.results)
            if (contains(result.variable.web, value))
                return &result;
        return nullptr;
    }

    // Whether threads may take turns at the variable in any order within one outer iteration.
    static bool is_unordered(const Carried &variable)
    {
        auto assignments = variable.assignments();
        auto value_of = [](const auto &assignment) {
            return assignment.first->args[assignment.second];
        };
        return !variable.has_position() ||
               (variable.combiner == OFFLOAD_LAST &&
                all_of(assignments, [&](const auto &assignment) {
                    return !value_of(assignment)->block &&
                           value_of(assignment) == value_of(assignments[0]);
                }));
    }

    bool is_position(const Value *phi) const
    {
        std::set<const Value *> seen;
        std::function<bool(const Value *)> leads = [&](const Value *value) {
            return value->op == Op::position ||
                   ((value->op == Op::phi || value->op == Op::select) &&
                    seen.insert(value).second && any_of(value->args, leads));
        };
        return leads(phi);
    }

    // Whether the loop's scalars allow its iterations on different threads.  Only lanes can reduce
    // into a variable of the iteration around.
    bool scalars_allow(const Loop *loop, bool lanes)
    {
        for (const Carried &variable : classify_carried(region.function, evolution, loop)) {
            const Result *outer = result_holding(variable.phi);
            bool used_after =
                any_of(users[variable.phi], [&](Value *user) { return !loop->contains(user); });
            if (is_position(variable.phi))
                continue;
            if (outer ? !is_unordered(outer->variable)
                : variable.role == Role::counter
                    ? used_after ||
                          !evolution.is_fixed(evolution.progression(variable.phi, loop)->step)
                    : !lanes || variable.role != Role::combined || variable.has_position())
                return false;
        }
        // Nothing else that varies may be used after it.
        for (const Block *block : loop->blocks)
            for (Value *value : block->values)
                if (value->op != Op::phi &&
                    any_of(users[value], [&](Value *user) { return !loop->contains(user); }) &&
                    evolution.varies_with(evolution.value(value), loop))
                    return false;
        return true;
    }

    bool is_shareable(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        return count.known && !loop->has_other_exits &&
               count.trips().as_constant().value_or(SHORTEST_SHARED) >= SHORTEST_SHARED &&
               all_of(loop->blocks, [&](Block *block) {
                   return all_of(block->values, [&](Value *v) {
                       return !has_effect(v) || (is_in_body(loop, block) && v->op != Op::fault);
                   });
               });
    }

    // Proves the loop parallel in memory, and takes on the conditions.
    bool adopt(const Loop *loop)
    {
        bool writes_local = any_of(region.accesses, [&](const Access &a) {
            return a.is_local() && a.writes() && loop->contains(a.value);
        });
        if (loop->header->source && loop->header->source->standing != Standing::candidate &&
            !writes_local) {
            find_shared_updates(region, loop, tuned.atomic_on_gpu, &tuned.conditions);
            return true;
        }
        if (writes_local || any_of(region.function.values(), [&](Value *v) {
                return v->op == Op::call && loop->contains(v);
            }))
            return false;
        auto proof = prove_parallel(region, loop, tuned.atomic_on_gpu);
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
        if (!is_shareable(inner) || !is_certain(evolution, region.loop, {inner->body}))
            return false;
        for (const Block *block : outer->blocks)
            for (Value *value : block->values)
                if (!inner->contains(block) &&
                    (has_effect(value) || (result_holding(value) && value->op != Op::phi)))
                    return false;
        for (Value *phi : inner->header->phis())
            if (auto counter = evolution.progression(phi, inner);
                counter && !result_holding(phi) && !evolution.is_fixed(counter->step))
                return false;
        if (!scalars_allow(inner, false) || !adopt(inner))
            return false;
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
        return all_of(region.function.values(),
                      [](Value *v) {
                          return v->op != Op::call && v->op != Op::fault &&
                                 !(v->op == Op::library && writes_memory(v));
                      }) &&
               all_of(region.accesses, [&](const Access &access) {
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

    // How many of the accesses within `scope` touch adjacent memory in successive iterations of
    // `loop`.
    int adjacency(const Loop *scope, const Loop *loop)
    {
        enum { NEAR = 32 }; // bytes
        int index = *evolution.index(loop).as_atom(), count = 0;
        for (const Access &access : region.accesses) {
            auto stride = access.offset.coefficient(index).as_constant();
            count +=
                scope->contains(access.value) && stride && *stride && std::abs(*stride) <= NEAR;
        }
        return count;
    }

    bool try_team_loop(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        if (!is_shareable(loop) || !count.compares_counter || count.relation == NE_EXPR ||
            !evolution.progression(count.counter, loop)->step.as_constant() ||
            !scalars_allow(loop, true) || !adopt(loop))
            return false;
        tuned.team.push_back(loop);
        return true;
    }

    void choose_team_loop(const Loop *loop)
    {
        bool deeper_is_better = any_of(loop->children, [&](const Loop *child) {
            return is_shareable(child) && adjacency(child, child) > adjacency(child, loop);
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

Outcome choose_variants(Region &region)
{
    region.variants = {Scheduler(region).tune()};
    // Output needs a variant in which one thread runs all of an iteration, and any call may print.
    bool splits = region.variants[0].flat.size() > 1 || !region.variants[0].team.empty();
    bool may_print =
        any_of(region.function.values(), [](Value *v) { return v->op == Op::call || is_print(v); });
    if (region.variants[0].conditions.empty() && !(splits && may_print))
        return {};
    Variant general;
    general.flat = {region.loop};
    if (region.is_marked())
        find_shared_updates(region, region.loop, general.atomic_on_cpu, nullptr);
    else // the required checks have cleared the same updates
        general.atomic_on_cpu = region.variants[0].atomic_on_cpu;
    general.atomic_on_gpu = general.atomic_on_cpu;
    region.variants.push_back(general);
    return {};
}

} // namespace offload
