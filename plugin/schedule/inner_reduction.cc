// Recognises inner reductions: row and column sums, all-pairs loops, and the depth of a
// contraction.
//
//     for (i ...) {                          the points
//         <loads and stores>
//         for (k = 0; k < n; k++)            the inner reduction: no stores, but for sums that it
//         can hold
//             s += f(i, k);
//         <loads and stores>
//     }
#include "ir/graph.h"
#include "ir/library.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum { MOST_STAGED_BYTES = 64 }; // for each trip

int64_t bytes_of_sums(const LoopVersion &version)
{
    int64_t bytes = 0;
    for (const Carried &variable : version.inner_reduction.reductions)
        bytes += std::max<int64_t>(int_size_in_bytes(variable.phi->type), 8);
    for (const Value *store : version.held)
        bytes += std::max<int64_t>(store->size, 8) + 8; // and whether it was reached
    return bytes;
}

// The points' code runs twice over, in part, and on other threads than their own.
bool has_plain_points(const Nest &nest)
{
    return nest.results.empty() && nest.privates.empty() &&
           all_of(nest.function.values(), [](Value *value) {
               return (value->op == Op::store || !has_effect(value)) &&
                      (value->op != Op::library || value->library->effects.empty()) &&
                      !any_of(value->args, [](Value *arg) { return arg->op == Op::local; });
           });
}

// A thread starts each reduction afresh, so it must have a neutral value.
bool take_reductions(const Nest &nest, InnerReduction &inner_reduction)
{
    for (const Carried &variable :
         classify_carried(nest.function, nest.evolution(), inner_reduction.loop)) {
        tree type = variable.phi->type;
        if (variable.role == Role::counter)
            continue;
        if (variable.combiner > OFFLOAD_BIT_XOR || is_pointer(type) ||
            (is_complex(type) && variable.combiner != OFFLOAD_SUM))
            return false;
        inner_reduction.reductions.push_back(variable);
    }
    return true;
}

// Whether the loop leaves nothing behind but its reductions and held sums.
bool only_reduces(const Nest &nest, const LoopVersion &version)
{
    const Loop *loop = version.inner_reduction.loop;
    return all_of(nest.function.values(), [&](Value *value) {
        if (loop->contains(value))
            return value->op != Op::store || contains(version.held, value);
        return all_of(value->args, [&](Value *arg) {
            return !loop->contains(arg) || (arg->op == Op::phi && arg->block == loop->header);
        });
    });
}

// Whether the inner reduction computes the same before the point's first statement as in its own
// place.
bool can_run_first(const Nest &nest, LoopVersion &version)
{
    const Loop *loop = version.inner_reduction.loop;
    return all_of(slice_of(nest, version, inner_reduction_roots(nest, version)), [&](Value *value) {
        if (!loop->contains(value) && !is_movable(nest, version, value))
            return false;
        return value->op != Op::load || all_of(nest.accesses(), [&](const Access &write) {
                   return !write.writes() || write.block()->order >= loop->header->order ||
                          keep_apart(nest, write, access_of(nest, value), version.conditions);
               });
    });
}

bool varies_with_points(const Nest &nest, const LoopVersion &version, Value *load)
{
    return any_of(slice_of(nest, version, {load}), [&](Value *value) {
        return value->op == Op::phi && (value->block != version.inner_reduction.loop->header ||
                                        !is_numbered_counter(nest, version, value));
    });
}

// Whether the block runs in every trip, or in all but the one where `k == i`.
bool runs_for_some_point(const Nest &nest, const LoopVersion &version, const Block *block)
{
    const Loop *loop = version.inner_reduction.loop;
    auto is_counter_of = [&](Value *value, const Loop *owner) {
        return value->block == owner->header && is_numbered_counter(nest, version, value) &&
               nest.evolution().progression(value, owner)->step.as_constant().value_or(0) != 0;
    };
    bool is_skipped_once = false;
    for (; !always_passes(loop, {block}); block = block->predecessors[0]) {
        if (block->predecessors.size() != 1)
            return false;
        const Block *branch = block->predecessors[0];
        const Value *test = branch->test;
        if (test &&
            (std::exchange(is_skipped_once, true) ||
             !test->is(Op::compare, branch->successors[0] == block ? NE_EXPR : EQ_EXPR) ||
             !any_of(test->args, [&](Value *arg) { return is_counter_of(arg, loop); }) ||
             !any_of(test->args, [&](Value *arg) { return is_counter_of(arg, nest.loop()); })))
            return false;
    }
    return true;
}

void stage_common_loads(const Nest &nest, LoopVersion &version,
                        const vector<const Access *> &common)
{
    const Loop *loop = version.inner_reduction.loop;
    int64_t bytes = 0;
    for (const Access *load : common) {
        if (load->block()->loop != loop || !runs_for_some_point(nest, version, load->block()) ||
            (bytes += std::max<int64_t>(load->value->size, 8)) > MOST_STAGED_BYTES)
            continue;
        version.inner_reduction.staged.push_back(load->value);
        if (Poly trips = nest.evolution().count(nest.loop()).trips();
            !always_passes(loop, {load->block()}) && !(trips.as_constant() > 1))
            version.conditions.add({{trips - 2}, {}});
    }
}

// Lanes are adjacent threads if that makes more loads adjacent.  If every point loads the same,
// the block loads it once.
void lay_out_lanes(const Nest &nest, LoopVersion &version)
{
    const Loop *loop = version.inner_reduction.loop, *fastest = version.fastest_loop();
    vector<const Access *> common;
    int own = 0, gain = 0;
    for (const Access &load : nest.accesses()) {
        if (load.writes() || !loop->contains(load.value) ||
            !nest.evolution().varies_with(load.start + load.offset, loop))
            continue;
        if (varies_with_points(nest, version, load.value)) {
            own++;
            gain += is_adjacent(nest, load, loop) - is_adjacent(nest, load, fastest);
        } else {
            common.push_back(&load);
        }
    }
    version.lanes_coalesce = gain > 0;
    if (!own)
        stage_common_loads(nest, version, common);
}

} // namespace

vector<Value *> inner_reduction_roots(const Nest &nest, const LoopVersion &version)
{
    const Loop *loop = version.inner_reduction.loop;
    vector<Value *> roots;
    for (const Carried &variable : version.inner_reduction.reductions)
        roots.push_back(loop->next(variable.phi));
    for (const Value *store : version.held)
        roots.push_back(nest.updates().at(store).operand);
    for (const Block *block : loop->blocks)
        if (block->test && !(version.is_numbered(block->loop) && block->loop->test == block))
            roots.push_back(block->test);
    return roots;
}

bool adopt_inner_reduction(const Nest &nest, const Legality &legality, LoopVersion &version,
                           const Loop *loop)
{
    ScalarEvolution &evolution = nest.evolution();
    const Count &count = evolution.count(loop);
    if (!has_plain_points(nest) || !is_shareable(nest, loop) || loop->test != loop->header ||
        !evolution.is_fixed(count.trips()) || !is_in_body(loop->parent, loop->header) ||
        !always_passes(loop->parent, {loop->header}) || !scalars_allow(nest, loop, true))
        return false;
    if (mixes_math_errors(nest.function) && any_of(nest.function.values(), [&](Value *value) {
            return may_reach_errno(value) &&
                   (loop->contains(value) || !precedes(count.test, value));
        }))
        return false;
    version.inner_reduction.loop = loop;
    version.lane_trips = evolution.apply(OFFLOAD_GREATER, count.trips(), 0);
    version.conditions.add_facts(evolution, count.trips());
    hold_updates(nest, legality, version, loop);
    return take_reductions(nest, version.inner_reduction) && only_reduces(nest, version) &&
           bytes_of_sums(version) > 0 && bytes_of_sums(version) <= OFFLOAD_MAX_SUMS_BYTES &&
           can_run_first(nest, version);
}

bool choose_inner_reduction(const Nest &nest, const Legality &legality, LoopVersion &version)
{
    const vector<Loop *> &inner = version.flat.back()->children;
    LoopVersion swept = version;
    if (inner.size() != 1 || zeros_need_order(nest, inner[0]) ||
        !adopt_inner_reduction(nest, legality, swept, inner[0]))
        return false;
    // A long loop further in is better shared by a team.
    if (any_of(inner[0]->children, [&](const Loop *deeper) {
            return is_shareable(nest, deeper) &&
                   adjacency(nest, deeper, deeper) > adjacency(nest, deeper, swept.flat.back());
        }))
        return false;
    lay_out_lanes(nest, swept);
    version = swept;
    return true;
}

} // namespace offload
