// Runs a loop up to its first iteration that stops.  The host runs that one as it is written, and
// so leaves the loop, or launches the rest.
//
// If the stops do not depend on what the loop writes, a piece of its own searches for the first,
// and the loop itself has none.  Otherwise the loop runs with them, and if one is reached it is
// undone and runs again up to there.
#include "analysis/work.h"
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/shape.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

vector<Value *> stops_in(const Function &function)
{
    vector<Value *> stops = function.values();
    erase_if(stops, [](Value *value) { return !is_stop(value); });
    return stops;
}

vector<Value *> effects_in(const Function &function)
{
    vector<Value *> effects = function.values();
    erase_if(effects, [](Value *value) { return !has_effect(value) || is_stop(value); });
    return effects;
}

// 1 or 0, if the runtime can tell.
std::optional<Poly> truth_of(ScalarEvolution &evolution, Value *test, bool outcome)
{
    if (test->is(Op::binary, BIT_AND_EXPR) || test->is(Op::binary, BIT_IOR_EXPR)) {
        auto a = truth_of(evolution, test->args[0], outcome),
             b = truth_of(evolution, test->args[1], outcome);
        bool needs_both = (test->code == BIT_AND_EXPR) == outcome;
        return a && b ? std::optional(
                            evolution.apply(needs_both ? OFFLOAD_LESSER : OFFLOAD_GREATER, *a, *b))
                      : std::nullopt;
    }
    tree type = test->op == Op::compare ? test->args[0]->type : NULL_TREE;
    if (!is_integer(type) || TYPE_PRECISION(type) == 64)
        return {};
    Poly excess = evolution.value(test->args[0]) - evolution.value(test->args[1]);
    if (!evolution.is_fixed(excess) || !excess.facts.empty())
        return {};
    auto is_positive = [&](const Poly &poly) {
        return evolution.apply(OFFLOAD_LESSER, evolution.apply(OFFLOAD_GREATER, poly, 0), 1);
    };
    tree_code code = outcome ? test->code : invert_tree_comparison(test->code, false);
    Poly above = is_positive(excess), below = is_positive(-excess);
    return (code == GT_EXPR || code == GE_EXPR || code == NE_EXPR ? above : 0) +
           (code == LT_EXPR || code == LE_EXPR || code == NE_EXPR ? below : 0) +
           (code == LE_EXPR || code == GE_EXPR || code == EQ_EXPR ? Poly(1) - above - below : 0);
}

// A check of the arguments has the same outcome in every iteration, so the launch can make it.
bool hoist_argument_checks(Nest &whole)
{
    ScalarEvolution &evolution = whole.evolution();
    vector<std::pair<Block *, Block *>> edges;
    for (Value *stop : stops_in(whole.function)) {
        Block *branch = stop->block->predecessors[0];
        auto taken = stop->mode == FATAL_STOP && branch->test
                         ? truth_of(evolution, branch->test, branch->successors[0] == stop->block)
                         : std::nullopt;
        for (Block *above = branch->dominator; taken && above; above = above->dominator)
            for (bool outcome : {true, false})
                if (auto also = above->test && is_under(above, outcome, branch)
                                    ? truth_of(evolution, above->test, outcome)
                                    : std::nullopt)
                    taken = evolution.apply(OFFLOAD_LESSER, *taken, *also);
        if (taken) {
            whole.required.add({{-*taken}, {}});
            edges.emplace_back(branch, stop->block);
        }
    }
    for (auto [branch, end] : edges)
        disconnect(branch, end);
    return !edges.empty();
}

class StopPlanner {
public:
    explicit StopPlanner(std::unique_ptr<Nest> nest)
        : whole(std::move(nest)), request(whole->request), stops(stops_in(whole->function))
    {
    }

    Launch plan()
    {
        if ((has(COLD_STOP) || has(EXIT_STOP)) && request.is_marked() &&
            request.source.directive->origin == Origin::openmp)
            return {}; // its team would do better if they were frequent
        launch.flags = OFFLOAD_RESUMES | (has(EXIT_STOP) ? OFFLOAD_ENDS_EARLY : 0);
        launch.stop = "a test that ends it";
        for (const Value *stop : stops)
            launch.stop = stop->mode == COLD_STOP ? stop->problem : launch.stop;
        if (request.may_need_cpu)
            return plan_with_remainder();
        if (stops.empty() || !search_first())
            add(whole->copy(request), !stops.empty());
        if (!all_of(launch.pieces, [](const auto &piece) { return bool(piece); }))
            return {};
        launch.refusable = (int)launch.pieces.size();
        launch.whole = std::move(whole);
        return std::move(launch);
    }

private:
    std::unique_ptr<Nest> whole;
    LoopRequest request;
    vector<Value *> stops;
    Launch launch;

    bool has(StopKind kind) const
    {
        return any_of(stops, [&](const Value *stop) { return stop->mode == kind; });
    }

    // The directive of OpenMP or OpenACC lets all iterations start.
    bool must_not_overrun() const
    {
        return has(EXIT_STOP) || has(COLD_STOP) || !request.is_marked() ||
               (request.is_ours() && !request.is_vouched_for());
    }

    bool add(std::unique_ptr<Nest> nest, bool overruns)
    {
        if (overruns && must_not_overrun())
            confine(*nest);
        launch.pieces.push_back(check_repeats(*nest) ? nullptr : plan_region(nest).value);
        return bool(launch.pieces.back());
    }

    // Undoing costs a copy of what is written, and searching costs some of the work twice.
    bool is_worth_searching(const Needed &search, const Needed &rest) const
    {
        enum { HEAVY = 100 };
        auto work = [&](const std::function<bool(const Value *)> &counts) {
            return typical_work(whole->evolution(), whole->loop(), counts);
        };
        double twice =
            work([&](auto *v) { return search.values.count(v) && rest.values.count(v); });
        return twice < HEAVY || 2 * twice < work([](auto * /*unused*/) { return true; }) ||
               !can_confine(*whole);
    }

    // Adds the piece that searches, and returns the conditions for running it before the rest.
    std::optional<Conditions> add_search()
    {
        Function &function = whole->function;
        vector<Block *> branches = branches_to_dead_ends(function);
        vector<Value *> effects = effects_in(function);
        Needed search = find_needs(function, stops, branches), rest = find_needs(function, effects);
        auto is_seen_outside = [](const Value *value) {
            return has_visible_effect(value) && !is_stop(value) &&
                   (value->op >= Op::library || place_of(value->args[0]).base->op != Op::local);
        };
        auto calls = [](const Value *value) { return value->op == Op::call; };
        bool follows_pointers = any_of(whole->accesses(), [&](const Access &access) {
            return search.values.count(access.value) && !access.is_local() &&
                   !whole->evolution().is_fixed(access.start);
        });
        bool writes =
            any_of(effects, [&](Value *v) { return writes_memory(v) && is_seen_outside(v); });
        if (any_of(search.values, is_seen_outside) ||
            !(request.may_need_cpu || is_worth_searching(search, rest)) ||
            (writes && (any_of(function.values(), calls) ||
                        any_of(whole->accesses(), [&](const Access &access) {
                            return (follows_pointers ||
                                    !whole->evolution().is_fixed(access.start)) &&
                                   (access.flags & OFFLOAD_POINTERS);
                        }))))
            return {};
        Slice written;
        for (const Value *effect : effects)
            written.insert(effect->id);
        auto proof = prove_split(*whole, ids_of(search), written);
        LoopRequest searching = request;
        searching.is_search = true;
        searching.may_need_cpu = false;
        return proof && add(slice_of_copy(*whole, searching, stops, branches), true) ? proof
                                                                                     : std::nullopt;
    }

    bool search_first()
    {
        auto proof = add_search();
        if (!proof ||
            !add(slice_of_copy(*whole, request, effects_in(whole->function), {}), false)) {
            launch.pieces.clear();
            return false;
        }
        whole->required.add(*proof);
        launch.flags |= OFFLOAD_SEARCHES;
        return true;
    }

    // An ordered piece cannot be undone, so the stop must be known before it runs.
    Launch plan_with_remainder()
    {
        auto proof = stops.empty() ? Conditions() : add_search();
        if (!proof)
            return {};
        whole->required.add(whole->detached(*proof));
        whole->rewrite([&] {
            keep_needs(whole->function, find_needs(whole->function, effects_in(whole->function)));
            return true;
        });
        Launch split = check_repeats(*whole) ? Launch() : split_off_remainder(std::move(whole));
        if (split.pieces.empty() || launch.pieces.empty())
            return split;
        split.pieces.insert(split.pieces.begin(), std::move(launch.pieces[0]));
        split.flags |= launch.flags | OFFLOAD_SEARCHES;
        split.stop = launch.stop;
        split.refusable = 1;
        return split;
    }
};

Launch plan_stopping_at(LoopRequest request, Suspects suspects)
{
    for (Resumption resumption : {Resumption::counted, Resumption::uncounted}) {
        request.resumption = resumption;
        std::unique_ptr<Nest> whole = lift_nest(request).value;
        if (!whole || (!request.is_marked() && whole->loop()->children.empty()))
            return {};
        if (suspects.allocation && !any_of(whole->function.values(), manages_heap))
            return {};
        if (!whole->loop()->test)
            continue;
        cut_cold_paths(*whole, suspects);
        if (check_repeats(*whole))
            return {};
        if (check_shape(*whole))
            continue;
        if (stops_in(whole->function).empty())
            return {};
        whole->rewrite([&] { return hoist_argument_checks(*whole); });
        return StopPlanner(std::move(whole)).plan();
    }
    return {};
}

} // namespace

// In `for (x = 0; x < 1; x += 0.1)`, the rounding of each step decides how many trips there are.
static bool has_real_counter(const Nest &nest)
{
    return any_of(nest.scans, [&](const Scan &scan) {
        return is_real(scan.phi->type) && all_of(scan.chain, [&](const Value *step) {
                   return step == scan.phi || all_of(step->args, [&](const Value *arg) {
                              return arg == scan.phi || scan.has(arg) ||
                                     !nest.loop()->contains(arg);
                          });
               });
    });
}

Launch plan_with_stops(const LoopRequest &request, bool doubts_callees)
{
    Launch launch = plan_stopping_at(request, {doubts_callees, false});
    if (launch.pieces.empty() && request.is_ours()) // as in an array that grows
        launch = plan_stopping_at(request, {doubts_callees, true});
    if (launch.pieces.empty() && request.is_ours())
        launch = plan_stopping_at(for_remainder(request), {doubts_callees, false});
    if (any_of(launch.pieces, [](const auto &piece) { return has_real_counter(*piece->nest); }))
        return {};
    return launch;
}

} // namespace offload
