// Slices a nest down to its addresses.
//
// An inspector is a slice of the loop that computes the addresses in question and nothing else:
//
//     for (i...) a[p[i]] = f(a[p[i]]);      =>      for (i...) verdict |= track(&a[p[i]]);
//
// A census is an inspector that only asks whether updates need to be atomic.  It may visit more
// addresses than the loop does, and so can do without the loops and tests around an update.
#include "region/inspector.h"

#include "ir/alias.h"
#include "ir/control.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/pairs.h"
#include "legality/shape.h"
#include "transform/transform.h"
#include "transform/verdict.h"

namespace offload {
namespace {

bool may_trap(const Value *value)
{
    bool divides = value->op == Op::binary && !(as_integer(value->args[1]) > 0) &&
                   (value->code == TRUNC_DIV_EXPR || value->code == TRUNC_MOD_EXPR);
    return divides || (value->op >= Op::load && value->op != Op::track);
}

bool may_end_early(const Nest &nest)
{
    return any_of(nest.function.values(), [](Value *v) { return is_veto(v) || is_stop(v); });
}

// A slice goes past dead ends, which may be what keeps it from a bad address.  Those of stamps only
// guard the reads of private copies.
bool has_telling_dead_end(const Nest &nest, const Legality &legality)
{
    vector<Value *> addresses;
    for (const Access &access : nest.accesses())
        if (legality.tracked.count({access.value, access.address}))
            addresses.push_back(access.address);
    if (nest.stamps.empty() || nest.vetoes.size() > nest.stamps.size())
        return may_end_early(nest);
    return any_of(nest.function.values(), is_stop) ||
           any_of(find_needs(nest.function, addresses).values,
                  [](const Value *value) { return value->op == Op::local; });
}

LoopRequest as_inspector(LoopRequest request)
{
    request.is_inspector = true;
    return request;
}

class Slicer {
public:
    explicit Slicer(const Nest &whole)
        : whole(whole), made(std::make_unique<Nest>(as_inspector(whole.request))),
          function(made->function)
    {
        function.copy_from(whole.function);
        analyse_graph(function);
    }

    bool add_track(const Access &access, unsigned mode, int site)
    {
        Value *own = function.value_with(access.value->id);
        auto width = access.width.as_constant();
        if (!width && own->op != Op::copy && own->op != Op::fill)
            return false;
        if (own->block->is_dead_end)
            return true;
        Inserter at(function, own);
        Value *track = at.add(
            Op::track, VerdictWord::type(),
            {function.value_with(access.address->id), width ? at.size(*width) : own->args[2]});
        track->mode = (int)mode;
        track->number = site;
        tracks.push_back(track);
        return true;
    }

    void slice()
    {
        needs = find_needs(function, tracks);
        keep_needs(function, needs);
    }

    // Drops the tests and the loops that only decide whether, and how often, a track is repeated.
    // Returns whether a loop has gone.
    bool coarsen()
    {
        size_t loops = function.loops.size();
        while (any_of(vector(function.blocks.rbegin(), function.blocks.rend()),
                      [&](Block *block) { return block->test && force(block); })) {
            analyse_graph(function);
            slice();
        }
        return function.loops.size() < loops;
    }

    // Null if the slice cannot stand alone.
    std::unique_ptr<const Region> finish()
    {
        if (!all_of(needs.values, [&](const Value *value) { return can_keep(value); }) ||
            !prove_inputs_unchanged())
            return nullptr;
        for (const auto &[local, bytes] : whole.array_sizes) // the slice keeps it on the stack
            if (local && needs.values.count(function.value_with(local->id)))
                inputs_unchanged.fit_on_stack.push_back(bytes);
        made->rewrite([&] {
            VerdictWord verdict(function, whole.request.source.location);
            for (Value *track : tracks)
                verdict.add(Inserter::after(function, track), track);
            for (const PrivateCopy &copy : whole.privates)
                function.value_with(copy.local->id)->is_private_copy = false;
            return true;
        });
        if (check_repeats(*made) || check_shape(*made) || find_results(*made) ||
            !made->vetoes.empty())
            return nullptr;
        Expected<Legality> legality = classify(*made);
        if (legality.problem)
            return nullptr;
        Schedule schedule = choose_schedule(*made, legality.value, {});
        return std::make_unique<Region>(
            Region{std::move(made), std::move(legality.value), {}, std::move(schedule)});
    }

    Conditions inputs_unchanged;

private:
    const Nest &whole;
    std::unique_ptr<Nest> made;
    Function &function;
    vector<Value *> tracks;
    Needed needs;

    bool can_keep(const Value *value) const
    {
        auto is_own = [&](const Value *other) { return other->id == value->id; };
        if (value->op == Op::store || value->op == Op::copy || value->op == Op::fill)
            return place_of(value->args[0]).base->op == Op::local;
        return value->op != Op::call && (value->op != Op::input || value->node) &&
               (value->op != Op::library || value->library->effects.empty()) &&
               !any_of(whole.privates,
                       [&](const PrivateCopy &copy) {
                           return copy.needs_contents && is_own(copy.local);
                       }) &&
               !any_of(whole.results, [&](const Result &result) {
                   return result.variable.combiner != OFFLOAD_LAST && is_own(result.variable.phi);
               });
    }

    bool prove_inputs_unchanged()
    {
        ScalarEvolution &evolution = whole.evolution();
        bool has_calls =
            any_of(whole.function.values(), [](Value *v) { return v->op == Op::call; });
        for (const Access &read : whole.accesses()) {
            if (!read.reads() || read.is_local() ||
                !needs.values.count(function.value_with(read.value->id)))
                continue;
            if (has_calls)
                inputs_unchanged.disjoint.emplace_back(read,
                                                       access_of_callees(whole, OFFLOAD_WRITE));
            for (const Access &write : whole.accesses()) {
                if (!write.writes() || write.is_local() || !may_alias(write, read))
                    continue;
                auto proof = prove_apart(evolution, whole.loop(), write, read, Pairs::any);
                if (!proof || (!proof->disjoint.empty() && !evolution.is_fixed(write.start) &&
                               !evolution.is_fixed(read.start)))
                    return false;
                inputs_unchanged.add(*proof);
            }
        }
        return true;
    }

    // Whether the blocks can run where the loop would not run them.
    static bool are_harmless(const vector<Block *> &blocks)
    {
        return all_of(blocks, [&](Block *block) {
            const Value *test = block->test;
            bool may_be_long =
                test && block->loop->test == block && contains(blocks, block->loop->header) &&
                !any_of(test->args, [](Value *arg) { return arg->op == Op::constant; });
            return !may_be_long && !any_of(block->values, may_trap);
        });
    }

    // Has a branch always go the one way that leads to a track, or a loop make one trip.
    bool force(Block *branch)
    {
        Loop *loop = branch->loop;
        if (loop->test == branch) {
            vector<Block *> body = loop->blocks;
            erase_if(body, [&](Block *block) { return !is_in_body(loop, block); });
            Block *exit = loop->exit;
            if (!loop->parent || !loop->latch || loop->has_other_exits || needs_phis(loop) ||
                !exit->phis().empty() || !are_harmless(body))
                return false;
            disconnect(branch, exit);
            disconnect(loop->latch, loop->header);
            connect(loop->latch, exit);
            return true;
        }
        Controlled controlled = controlled_by(branch, loop);
        if (!controlled.join || !controlled.join->phis().empty() ||
            contains(controlled.blocks, branch) || !are_harmless(controlled.blocks))
            return false;
        for (bool outcome : {true, false})
            if (all_of(controlled.blocks, [&](Block *block) {
                    return block->values.empty() || is_under(branch, outcome, block);
                })) {
                disconnect(branch, branch->successors[outcome]);
                return true;
            }
        return false;
    }

    // Whether anything but the loop's own test depends on which trip it is.
    bool needs_phis(const Loop *loop) const
    {
        vector<Value *> reached = dependents(find_users(function), loop->header->phis());
        return any_of(
                   reached,
                   [&](Value *value) { return value->op >= Op::load || !loop->contains(value); }) ||
               any_of(loop->blocks, [&](Block *block) {
                   return block != loop->test && contains(reached, block->test);
               });
    }
};

} // namespace

Inspector make_inspector(const Nest &nest, const Legality &legality)
{
    if (legality.may_overrun || legality.tracked.empty() || has_telling_dead_end(nest, legality))
        return {};
    Slicer slicer(nest);
    for (const Access &access : nest.accesses())
        if (auto tracked = legality.tracked.find({access.value, access.address});
            tracked != legality.tracked.end() && !is_fixed_load(nest.evolution(), access) &&
            !slicer.add_track(access, tracked->second.mode, tracked->second.site))
            return {};
    slicer.slice();
    auto slice = slicer.finish();
    return {std::move(slice), slicer.inputs_unchanged};
}

Inspector make_census(const Nest &nest, const Legality &legality)
{
    ScalarEvolution &evolution = nest.evolution();
    vector<const Access *> updates;
    for (const Access &access : nest.accesses())
        if (access.writes() &&
            (legality.shared.count(access.value) || legality.maybe_shared.count(access.value)))
            updates.push_back(&access);
    // If all iterations go to the same elements, there is nothing to ask.
    if (legality.shared.empty() || may_end_early(nest) ||
        any_of(updates, [&](const Access *update) {
            Poly address = update->start + update->offset;
            return update->block()->loop == nest.loop() ||
                   (!evolution.is_from_data(address) &&
                    !evolution.mentions_index(address, nest.loop()));
        }))
        return {};
    Slicer slicer(nest);
    for (const Access *update : updates)
        slicer.add_track(*update, OFFLOAD_MODE_UPDATE, 0);
    slicer.slice();
    if (!slicer.coarsen()) // it would cost about what the atomic updates do
        return {};
    auto slice = slicer.finish();
    return {std::move(slice), slicer.inputs_unchanged};
}

} // namespace offload
