// What lets GCC vectorise or unroll the loops of a region's CPU version.
#include "codegen/cpu_vectors.h"

#include "ir/graph.h"
#include "ir/library.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum {
    SPREAD_STRIP = 32,   // enough vectors to hide the latency of an addition
    UNROLLED_STRIP = 16, // the most trips that GCC unrolls completely
    WIDEST_STRIDE = 32   // bytes; beyond that, most of what is fetched goes unused
};

// The bytes by which an access moves in each trip, if that is a small constant.
std::optional<int64_t> stride_in(const Region &region, const Access &access, const Loop *loop)
{
    Poly address = access.start + access.offset, index = region.nest->evolution().index(loop);
    auto stride = address.coefficient(*index.as_atom()).as_constant();
    if (!stride || absu_hwi(*stride) > WIDEST_STRIDE ||
        region.nest->evolution().varies_with(address - index * *stride, loop))
        return {};
    return stride;
}

// Whether the trips that are left follow from the counter and what the header computes.
bool can_count_ahead(const Region &region, const Loop *loop)
{
    if (loop == region.nest->loop())
        return true;
    const Count &count = region.nest->evolution().count(loop);
    return loop->preheader && loop->test == loop->header && is_shareable(*region.nest, loop) &&
           count.compares_counter && count.relation != NE_EXPR && !is_real(count.bound->type) &&
           region.nest->evolution().progression(count.counter, loop)->step.as_constant() &&
           count.trips().as_constant().value_or(FEWEST_IN_STRIPS) >= FEWEST_IN_STRIPS;
}

// An inner loop is spread only if it walks along memory, and the GPU may reorder it too.
bool gains_by_spreading(const Region &region, const LoopVersion &version, const Loop *loop)
{
    if (loop == region.nest->loop())
        return is_free_of_dependences(region, version, loop);
    return (loop == version.inner_reduction.loop || contains(version.teams.shared, loop)) &&
           !zeros_need_order(*region.nest, loop) &&
           all_of(region.nest->accesses(), [&](const Access &access) {
               return !loop->contains(access.value) || stride_in(region, access, loop);
           });
}

vector<Carried> reductions_to_spread(const Region &region, const Loop *loop)
{
    vector<Carried> spread;
    if (loop == region.nest->loop())
        for (const Result &result : region.nest->results)
            spread.push_back(result.variable);
    else
        spread = classify_carried(region.nest->function, region.nest->evolution(), loop);
    auto users = find_users(region.nest->function);
    auto comes_before_test = [&](const Value *user) {
        return loop->contains(user) && !is_in_body(loop, user->block);
    };
    erase_if(spread, [&](const Carried &variable) {
        return variable.role != Role::combined || !is_real(variable.phi->type) ||
               variable.combiner > OFFLOAD_FMAX || any_of(users[variable.phi], comes_before_test);
    });
    return spread;
}

// The loads that every trip makes from a steadily moving address, one for each array.
vector<std::pair<const Value *, int64_t>> streams_of(const Region &region, const Loop *loop)
{
    vector<std::pair<const Value *, int64_t>> streams;
    std::set<Poly> seen;
    for (const Access &access : region.nest->accesses())
        if (access.value->op == Op::load && loop->contains(access.value) &&
            dominates(access.block(), loop->latch))
            if (int64_t stride = stride_in(region, access, loop).value_or(0);
                stride && seen.insert((access.start + access.offset).variable_part()).second)
                streams.emplace_back(access.address, stride);
    return streams;
}

// Whether GCC may make it together with others of its kind, as it does the members of a struct.
bool may_be_grouped(const Region &region, const Access &access, const Loop *loop)
{
    const Value *value = access.value;
    tree type = value->op == Op::load    ? value->type
                : value->op == Op::store ? value->args[1]->type
                                         : NULL_TREE;
    auto stride = stride_in(region, access, loop);
    return !type || is_complex(type) || !stride || (*stride && access.width != std::abs(*stride));
}

bool may_meet_in_one_trip(const Access &a, const Access &b)
{
    auto distance = (b.offset - a.offset).as_constant();
    auto a_width = a.width.as_constant(), b_width = b.width.as_constant();
    return may_alias(a, b) && (a.start != b.start || !distance || !a_width || !b_width ||
                               (*distance < *a_width && -*distance < *b_width));
}

} // namespace

bool is_too_large_to_vectorise(const Region &region)
{
    enum { MOST_GROUPED = 200 }; // GCC takes half a minute for 768
    std::map<const Loop *, int> grouped;
    return any_of(region.nest->accesses(), [&](const Access &access) {
        const Loop *loop = access.block()->loop;
        return loop && may_be_grouped(region, access, loop) && ++grouped[loop] > MOST_GROUPED;
    });
}

// Given the promise, GCC ignores every overlap that it cannot work out, even within one trip.  And
// it makes a group's loads at the first of them, and its stores at the last.
bool may_promise_independence(const Region &region, const LoopVersion &version, const Loop *loop)
{
    if (!is_free_of_dependences(region, version, loop))
        return false;
    vector<const Access *> accesses;
    for (const Access &access : region.nest->accesses())
        if (loop->contains(access.value))
            accesses.push_back(&access);
    std::set<const Access *> grouped;
    for (const Access *access : accesses)
        if (may_be_grouped(region, *access, loop))
            grouped.insert(access);
    return !any_of(accesses, [&](const Access *store) {
        return store->writes() && any_of(accesses, [&](const Access *later) {
                   return later != store && (grouped.count(store) || grouped.count(later)) &&
                          !precedes(later->value, store->value) &&
                          may_meet_in_one_trip(*store, *later);
               });
    });
}

bool is_free_of_dependences(const Region &region, const LoopVersion &version, const Loop *loop)
{
    // A team may share a loop only because the GPU holds its sums in registers.  The CPU does not.
    bool holds_sums = any_of(
        version.held, [&](const Value *store) { return loop->contains(version.holder_of(store)); });
    bool is_parallel =
        contains(version.flat, loop) || (contains(version.teams.shared, loop) && !holds_sums);
    const auto &shared =
        loop == region.nest->loop() ? version.atomic_on_cpu : version.atomic_on_gpu;
    return is_parallel && !version.tracking && region.nest->scans.empty() &&
           !region.nest->request.is_ordered && loop->children.empty() &&
           !any_of(shared, [&](const Value *store) { return loop->contains(store); }) &&
           !any_of(region.nest->function.values(), [](Value *v) {
               return (v->op == Op::library && writes_memory(v)) || v->op == Op::track ||
                      any_of(v->args, [](Value *arg) { return arg->op == Op::local; });
           });
}

std::optional<Strips> plan_strips(Interface &interface, const LoopVersion &version,
                                  const Loop *loop)
{
    const Region &region = interface.region;
    if (version.tracking || !loop->children.empty() || !can_count_ahead(region, loop) ||
        any_of(region.nest->function.values(),
               [&](Value *v) { return loop->contains(v) && (v->op == Op::call || is_print(v)); }))
        return {};
    Strips strips = {loop};
    bool is_histogram = false;
    for (const Access &access : region.nest->accesses())
        if (loop->contains(access.value) && version.atomic_on_cpu.count(access.value)) {
            if (!interface.array_reduction_arg(access.value))
                return {};
            strips.reduced_arrays.push_back(access.value);
            is_histogram |= !stride_in(region, access, loop);
        }
    if (is_histogram) {
        strips.size = UNROLLED_STRIP;
        strips.streams = streams_of(region, loop);
    } else if (gains_by_spreading(region, version, loop)) {
        strips.size = SPREAD_STRIP;
        strips.spread = reductions_to_spread(region, loop);
    }
    return strips.streams.empty() && strips.spread.empty() ? std::nullopt : std::optional(strips);
}

const Loop *row_loop_for_cpu(const Region &region)
{
    if (!region.nest->interchanged || region.nest->function.loops.size() != 2 ||
        !region.nest->privates.empty())
        return nullptr;
    const Loop *inner = region.nest->loop()->children[0];
    bool only_counts =
        region.nest->loop()->header->phis().size() == 1 && inner->header->phis().size() == 1;
    return only_counts && inner->exit->phis().empty() ? inner : nullptr;
}

tree combine_reals(offload_combiner combiner, tree a, tree b)
{
    tree type = TREE_TYPE(a);
    if (combiner == OFFLOAD_SUM || combiner == OFFLOAD_PRODUCT)
        return build2(combiner == OFFLOAD_SUM ? PLUS_EXPR : MULT_EXPR, type, a, b);
    tree_code beats = combiner == OFFLOAD_MIN || combiner == OFFLOAD_FMIN ? LT_EXPR : GT_EXPR;
    if (combiner == OFFLOAD_MIN || combiner == OFFLOAD_MAX)
        return build3(COND_EXPR, type, build2(beats, boolean_type_node, b, a), b, a);
    tree keeps = build2(BIT_IOR_EXPR, boolean_type_node, build2(beats, boolean_type_node, a, b),
                        build2(UNORDERED_EXPR, boolean_type_node, b, b));
    return build3(COND_EXPR, type, keeps, a, b);
}

std::optional<offload_combiner> extremum_called(const Value *value)
{
    string name = value->op == Op::library && value->node ? library_name(value->node) : "";
    if (name == "fmin" || name == "fminf")
        return OFFLOAD_FMIN;
    if (name == "fmax" || name == "fmaxf")
        return OFFLOAD_FMAX;
    return {};
}

} // namespace offload
