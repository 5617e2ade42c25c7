// What must be known about an inner loop before threads can share it.
#include "analysis/usage.h"
#include "analysis/zeros.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "legality/coverage.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum { NEAR = 32 }; // bytes that the memory system moves together

bool is_read(const Carried &variable, Users &users)
{
    return any_of(dependents(users, variable.chain), [&](Value *value) {
        return !contains(variable.chain, value) && value->op != Op::output;
    });
}

// Whether threads may take turns at the variable in any order within one outer iteration.
bool is_unordered(const Carried &variable, Users &users)
{
    auto assignments = variable.assignments();
    auto value_of = [](const auto &assignment) {
        return assignment.first->args[assignment.second];
    };
    return !variable.has_position() ||
           (variable.combiner == OFFLOAD_LAST && !is_read(variable, users) &&
            all_of(assignments, [&](const auto &assignment) {
                return !value_of(assignment)->block &&
                       value_of(assignment) == value_of(assignments[0]);
            }));
}

bool is_safe_to_overrun(const Nest &nest, const Carried &variable)
{
    auto proof = prove_safe_to_overrun(nest, variable);
    return proof && proof->empty();
}

// For a variable that an inner loop reduces into.
bool lanes_can_reduce(const Nest &nest, const Carried &variable)
{
    return variable.role == Role::combined && !variable.has_position() &&
           variable.type == variable.phi->type && !variable.may_truncate && !variable.takes_nan &&
           !needs_start_for_zeros(variable) && is_safe_to_overrun(nest, variable);
}

const Loop *loop_headed_by(const Value *phi)
{
    const Loop *loop = phi->op == Op::phi ? phi->block->loop : nullptr;
    return loop && loop->header == phi->block ? loop : nullptr;
}

// Whether `value` does not depend on what the variable was, once each inner loop makes a trip.
bool is_assigned(const Nest &nest, const Carried &variable, const Value *value,
                 Conditions &conditions)
{
    if (!contains(variable.chain, value) || value == variable.phi)
        return value != variable.phi;
    const Loop *inner = loop_headed_by(value);
    if (!inner)
        return false;
    const Count &count = nest.evolution().count(inner);
    if (!count.known || inner->has_other_exits || inner->test != inner->header ||
        !nest.evolution().is_fixed(count.trips()))
        return false;
    conditions.add({{count.trips() - 1}, {}});
    conditions.add_facts(nest.evolution(), count.trips());
    Carried within = variable;
    within.phi = nest.evolution().function.value_with(value->id);
    return is_assigned(nest, within, inner->next(value), conditions);
}

bool leaves_last_value(const Nest &nest, const Carried &variable, const Loop *loop,
                       LoopVersion &version)
{
    if (variable.role != Role::combined || variable.combiner != OFFLOAD_LAST ||
        loop->test != loop->header || int_size_in_bytes(variable.phi->type) > 8 ||
        !is_assigned(nest, variable, loop->next(variable.phi), version.conditions))
        return false;
    version.last_values.insert(variable.phi);
    return true;
}

} // namespace

bool is_confined(const Nest &nest, Value *local)
{
    Usage usage(nest, local);
    return !usage.escapes && usage.takers.empty() && !local->is_heap &&
           !contains(nest.stamps, local);
}

const Result *result_holding(const Nest &nest, const Value *value)
{
    for (const Result &result : nest.results)
        if (contains(result.variable.chain, value))
            return &result;
    return nullptr;
}

bool is_shareable(const Nest &nest, const Loop *loop)
{
    ScalarEvolution &evolution = nest.evolution();
    const Count &count = evolution.count(loop);
    if (!count.known || loop->has_other_exits ||
        count.trips().as_constant().value_or(SHORTEST_SHARED) < SHORTEST_SHARED)
        return false;
    // A thread with no trips left still runs what comes before the test.
    return all_of(loop->blocks, [&](Block *block) {
        return all_of(block->values, [&](Value *value) {
            if (is_in_body(loop, block))
                return value->op != Op::fault;
            return !has_effect(value) &&
                   (value->op != Op::load ||
                    !evolution.varies_with(evolution.value(value->args[0]), loop));
        });
    });
}

bool scalars_allow(const Nest &nest, const Loop *loop, bool lanes, LoopVersion *version)
{
    ScalarEvolution &evolution = nest.evolution();
    auto users = find_users(nest.function);
    auto is_used_after = [&](const Value *value) {
        return any_of(users[value], [&](Value *user) { return !loop->contains(user); });
    };
    for (const Carried &variable : classify_carried(nest.function, evolution, loop)) {
        const Result *outer = result_holding(nest, variable.phi);
        if (is_position(variable.phi))
            continue;
        bool is_allowed =
            outer ? is_unordered(outer->variable, users)
            : variable.role == Role::counter
                ? !is_used_after(variable.phi) &&
                      evolution.is_fixed(evolution.progression(variable.phi, loop)->step)
                : lanes && lanes_can_reduce(nest, variable);
        // Points cannot pass a value to each other, so theirs must only leave the region.
        bool may_be_last = version && (outer ? outer->variable.combiner == OFFLOAD_LAST &&
                                                   (lanes || !is_read(outer->variable, users))
                                             : lanes);
        if (!is_allowed && !(may_be_last && leaves_last_value(nest, variable, loop, *version)))
            return false;
    }
    // Nothing else that varies may be used after it.
    for (const Block *block : loop->blocks)
        for (Value *value : block->values)
            if (loop_headed_by(value) != loop && is_used_after(value) &&
                evolution.varies_with(evolution.value(value), loop))
                return false;
    return true;
}

bool zeros_need_order(const Nest &nest, const Loop *loop)
{
    return any_of(classify_carried(nest.function, nest.evolution(), loop),
                  [&](const Carried &variable) {
                      return has_rival_zeros(variable) && !result_holding(nest, variable.phi);
                  });
}

bool is_local_to_trip(const Nest &nest, const Loop *loop, Value *local, Conditions &conditions)
{
    Usage usage(nest, local);
    auto copy = std::find_if(nest.privates.begin(), nest.privates.end(),
                             [&](const PrivateCopy &other) { return other.local == local; });
    bool is_copy = copy != nest.privates.end();
    if (!is_confined(nest, local) || !all_of(usage.accesses, [&](const Access *access) {
            return loop->contains(access->value);
        }))
        return false;
    Coverage coverage(nest.evolution(), loop, usage.accesses,
                      is_copy ? copy->original.width : Poly(local->size), true);
    Conditions all;
    auto holds = [&](const std::optional<Conditions> &proof) {
        all.add(proof.value_or(Conditions()));
        return proof.has_value();
    };
    // The last point copies it back, and so must have written what any does.
    if (!all_of(usage.accesses, [&](const Access *access) {
            return (!access->reads() || holds(coverage.prove_written(*access))) &&
                   (!access->writes() || !is_copy || !copy->copied_back ||
                    holds(coverage.prove_always_written(access)));
        }))
        return false;
    conditions.add(all);
    return true;
}

bool adopt_loop(const Nest &nest, const Legality &legality, LoopVersion &version, const Loop *loop,
                Atomics atomics, vector<Value *> *scratch)
{
    std::set<const Value *> seen, confined, common;
    for (const Access &access : nest.accesses())
        if (access.is_local() && seen.insert(access.base).second && is_confined(nest, access.base))
            confined.insert(access.base);
    seen.clear();
    for (const Access &write : nest.accesses()) {
        if (!write.writes() || !loop->contains(write.value) || !seen.insert(write.base).second)
            continue;
        if (!confined.count(write.base)) {
            if (any_of(sources(write.base), [](const Value *v) { return v->op == Op::local; }))
                return false;
        } else if (!is_local_to_trip(nest, loop, write.base, version.conditions)) {
            if (!scratch)
                return false;
            common.insert(write.base);
            if (!contains(*scratch, write.base))
                scratch->push_back(write.base);
        }
    }
    bool is_vouched_for = loop->header->source && loop->header->source->is_vouched_for();
    if (is_vouched_for ? !common.empty() : any_of(nest.function.values(), [&](Value *v) {
            return v->op == Op::call && loop->contains(v);
        }))
        return false;
    auto proves = [&](const std::function<bool(const Access &)> &ignored) {
        auto proof =
            prove_inner_parallel(nest, legality, loop, atomics, version.atomic_on_gpu, ignored);
        version.conditions.add(proof.value_or(Conditions()));
        return proof.has_value();
    };
    // No pointer leads to a confined local, and the updates that the loop holds do not touch
    // memory.
    return proves([&](const Access &access) {
               return confined.count(access.base) ||
                      (access.block()->loop == loop && is_held(nest, version, access.value));
           }) &&
           (common.empty() ||
            proves([&](const Access &access) { return !common.count(access.base); }));
}

Poly width_of(const Nest &nest, const vector<const Loop *> &flat)
{
    Poly width = 1;
    for (size_t k = 1; k < flat.size(); k++)
        width = width * nest.evolution().count(flat[k]).trips();
    return width;
}

bool is_adjacent(const Nest &nest, const Access &access, const Loop *loop)
{
    auto stride = access.offset.coefficient(*nest.evolution().index(loop).as_atom()).as_constant();
    return stride && *stride && absu_hwi(*stride) <= NEAR;
}

int adjacency(const Nest &nest, const Loop *scope, const Loop *loop)
{
    int count = 0;
    for (const Access &access : nest.accesses())
        count += scope->contains(access.value) && is_adjacent(nest, access, loop);
    return count;
}

bool keep_apart(const Nest &nest, const Access &write, const Access &other, Conditions &conditions)
{
    // The runtime reads a member such as g->data before the run, and checks that it stays.
    bool is_read_by_runtime = other.value->op == Op::load && other.offset.as_constant() &&
                              !is_real(other.value->type) &&
                              nest.evolution().fixed_load(other.value);
    if (!may_alias(write, other) || is_read_by_runtime)
        return true;
    if (write.start == other.start || write.is_local() || other.is_local())
        return false;
    conditions.disjoint.emplace_back(write, other);
    return true;
}

const Access &access_of(const Nest &nest, const Value *value)
{
    return *std::find_if(nest.accesses().begin(), nest.accesses().end(),
                         [&](const Access &access) { return access.value == value; });
}

bool is_numbered_counter(const Nest &nest, const LoopVersion &version, Value *value)
{
    const Loop *loop = loop_headed_by(value);
    return version.is_numbered(loop) && !result_holding(nest, value) &&
           is_counter(nest.evolution(), value, loop);
}

vector<Value *> slice_of(const Nest &nest, const LoopVersion &version, vector<Value *> roots,
                         const vector<Value *> &given)
{
    std::set<const Value *> needed;
    while (!roots.empty()) {
        Value *value = roots.back();
        roots.pop_back();
        if (!needed.insert(value).second || contains(given, value))
            continue;
        if (is_numbered_counter(nest, version, value))
            roots.push_back(value->block->loop->initial(value));
        else if (!version.is_numbered(loop_headed_by(value)))
            roots.insert(roots.end(), value->args.begin(), value->args.end());
    }
    vector<Value *> slice = nest.function.values();
    erase_if(slice, [&](Value *value) { return !needed.count(value); });
    return slice;
}

bool is_movable(const Nest &nest, const LoopVersion &version, Value *value)
{
    if (any_of(value->args, [](Value *arg) { return arg->op == Op::local; }))
        return false;
    return is_numbered_counter(nest, version, value) ||
           (value->op >= Op::unary && value->op <= Op::load) ||
           (value->op == Op::library && value->library->effects.empty());
}

} // namespace offload
