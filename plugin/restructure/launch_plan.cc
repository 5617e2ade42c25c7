// Tries the loop as written first, and the other forms only if that fails or is in doubt.
#include "restructure/launch_plan.h"

#include "ir/alias.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "legality/shape.h"
#include "lift/lift.h"
#include "restructure/restructure.h"
#include "transform/pointer_scratch.h"

namespace offload {

namespace {

// Whether the loop surely leaves alone all that the value is computed from.
bool is_invariant(const Nest &nest, Value *value)
{
    vector<Value *> values = nest.function.values();
    return all_of(sources(value),
                  [&](const Value *source) {
                      if (source->op == Op::phi)
                          return source->block != nest.loop()->header;
                      if (source->op == Op::call)
                          return (flags_from_decl_or_type(source->node) & ECF_CONST) ||
                                 nest.request.is_vouched_for();
                      return nest.request.is_vouched_for() ||
                             all_of(nest.accesses(), [&](const Access &read) {
                                 return read.value != source ||
                                        (!read.writes() &&
                                         !any_of(values,
                                                 [](Value *v) {
                                                     return v->op == Op::call &&
                                                            has_visible_effect(v);
                                                 }) &&
                                         !any_of(nest.accesses(), [&](const Access &write) {
                                             return write.writes() && may_alias(write, read);
                                         }));
                             });
                  }) &&
           (nest.request.is_vouched_for() ||
            all_of(nest.promoted_scalars, [&](const PromotedScalar &promoted) {
                return all_of(nest.accesses(), [&](const Access &read) {
                    return !contains(sources(value), read.value) ||
                           !may_alias(promoted.access, read);
                });
            }));
}

// The operand of the loop's test to let the host compute, if the bound is one that the runtime
// cannot, such as a call or floating-point arithmetic.
tree bound_for_host(const Nest &nest)
{
    if (nest.request.given_bound || !nest.loop() || !nest.loop()->test ||
        !main_exit(nest.request.host_loop))
        return NULL_TREE;
    const Count &count = nest.evolution().count(nest.loop());
    auto *test = safe_dyn_cast<gcond *>(
        gsi_stmt(gsi_last_nondebug_bb(main_exit(nest.request.host_loop)->src)));
    if (!count.bound || !test || (count.known && nest.evolution().is_fixed(count.trips())) ||
        !is_invariant(nest, count.bound))
        return NULL_TREE;
    tree side = count.bound == count.test->args[0] ? gimple_cond_lhs(test) : gimple_cond_rhs(test);
    return TREE_CODE(side) == SSA_NAME ? side : NULL_TREE;
}

bool is_in_doubt(const Region &region)
{
    const Legality &legality = region.legality;
    return legality.required.doubtful || legality.hoped.doubtful || legality.has_unproved();
}

// Whether every iteration adds to all of one matrix, as in a sum of outer products.
bool updates_whole_matrix(const Region &region)
{
    const Nest &nest = *region.nest;
    ScalarEvolution &evolution = nest.evolution();
    auto moves_with = [&](const Access &access, const Loop *loop) {
        return (access.start + access.offset).coefficient(*evolution.index(loop).as_atom()) != 0;
    };
    return any_of(nest.accesses(), [&](const Access &access) {
        const Loop *loop = access.block()->loop;
        return access.value->op == Op::store && loop && loop->parent &&
               loop->parent->parent == nest.loop() &&
               region.legality.class_of(access.value).kind == StoreClass::commutative &&
               !evolution.is_from_data(access.offset) && !moves_with(access, nest.loop()) &&
               moves_with(access, loop->parent) && moves_with(access, loop);
    });
}

// Whether a loop further in may be a contraction or an inner reduction, but for what stands beside
// it.
bool hides_reduction(const Region &region)
{
    const Nest &nest = *region.nest;
    const LoopVersion &plain = region.schedule.versions.back();
    return !any_of(region.schedule.versions,
                   [](const LoopVersion &version) { return version.inner_reduction.loop; }) &&
           plain.flat.size() == 1 && nest.results.empty() && nest.privates.empty() &&
           any_of(nest.function.loops, [&](const Loop *loop) {
               return loop->depth >= nest.loop()->depth + 2 && is_shareable(nest, loop);
           });
}

// No pieces if nothing is better than `as_written`, which may be null.
Launch restructure(LoopRequest request, const Region *as_written)
{
    bool is_contended = as_written && updates_whole_matrix(*as_written);
    bool is_sound = as_written && !is_in_doubt(*as_written) && !is_contended;
    if (as_written && (request.is_vouched_for() || (is_sound && !hides_reduction(*as_written))))
        return {};
    request.may_inspect = false;
    std::unique_ptr<Nest> whole = lift_nest(request).value;
    if (!whole || check_profitability(*whole) || check_shape(*whole))
        return {};
    whole->required.add_facts(whole->evolution(), whole->evolution().count(whole->loop()).trips());
    Pieces pieces = is_sound ? isolate_deepest(*whole) : split_index_set(*whole);
    if (is_sound && (whole->required.doubtful ||
                     any_of(pieces, [](const auto &piece) { return is_in_doubt(*piece); })))
        return {};
    if (pieces.empty() && (!as_written || is_contended || as_written->legality.has_unproved())) {
        pieces = distribute(*whole);
        // Tracking is surer than a check that may fail.
        if (as_written && (whole->required.doubtful ||
                           any_of(pieces, [](const auto &piece) { return is_in_doubt(*piece); })))
            return {};
    }
    if (pieces.size() < 2)
        whole.reset();
    return {std::move(pieces), std::move(whole)};
}

// With the bound left to the host, if the runtime cannot compute it.
Planned plan_as_written(std::unique_ptr<Nest> nest)
{
    Planned planned = plan_region(nest);
    tree bound = planned.problem ? bound_for_host(*nest) : NULL_TREE;
    if (!bound)
        return planned;
    LoopRequest request = nest->request;
    request.given_bound = bound;
    auto lifted = lift_nest(request);
    return lifted.problem ? *lifted.problem : plan_region(lifted.value);
}

Launch along_wavefronts(LoopRequest request)
{
    request.is_ordered = request.has_wavefronts = true;
    Launch launch;
    if (request.is_vouched_for() || (request.is_marked() && !request.is_ours()))
        return launch;
    if (auto nest =
            plan_piece(request, [](Nest &lifted) { return !lifted.loop()->children.empty(); }))
        launch.pieces.push_back(std::move(nest));
    return launch;
}

Expected<Launch> plan_whole_range(const LoopRequest &request)
{
    auto lifted = lift_nest(request);
    if (lifted.problem)
        return *lifted.problem;
    if (std::unique_ptr<const Region> rows = unjam(*lifted.value)) {
        Launch launch;
        launch.pieces.push_back(std::move(rows));
        return launch;
    }
    Planned planned = plan_as_written(std::move(lifted.value));
    if (planned.problem && planned.problem->kind == Diagnostic::misuse)
        return *planned.problem;
    Launch launch = restructure(request, planned.value.get());
    if (launch.pieces.empty() && planned.value && request.is_ours() &&
        planned.value->legality.tracks() && !planned.value->nest->scans.empty())
        launch = rename_reads(request);
    bool is_dependent = planned.problem ? planned.problem->kind == Diagnostic::dependence
                                        : planned.value->legality.has_unproved();
    if (launch.pieces.empty() && is_dependent && (request.is_marked() || request.host_loop->inner))
        launch = along_wavefronts(request);
    if (launch.pieces.empty() && planned.problem)
        return *planned.problem;
    if (launch.pieces.empty())
        launch.pieces.push_back(std::move(planned.value));
    return launch;
}

// For a loop that cannot be a region as it is.  The likelier to pay come first.
Launch plan_in_part(const LoopRequest &request)
{
    if (!request.is_marked() && !request.host_loop->inner)
        return {};
    LoopRequest for_cpu = request;
    for_cpu.may_need_cpu = true;
    std::unique_ptr<Nest> plain = request.is_ours() ? lift_nest(for_cpu).value : nullptr;
    bool is_ordered_anyway =
        plain && any_of(plain->function.values(), [](Value *value) {
            return has_hidden_state(value) ||
                   (value->op == Op::phi && is_header(value->block) &&
                    value->type == long_double_type_node) ||
                   (value->op == Op::store && value->args[1]->type == long_double_type_node);
        });
    Launch launch = is_ordered_anyway ? split_off_remainder(request) : Launch();
    if (launch.pieces.empty())
        launch = plan_with_stops(request, true);
    if (launch.pieces.empty() && plain && !is_ordered_anyway)
        launch = split_off_remainder(request);
    if (launch.pieces.empty() && plain && !why_cpu_only(*plain).empty())
        launch = plan_whole_range(for_cpu).value;
    return launch;
}

} // namespace

Expected<Launch> plan_loop(const LoopRequest &request)
{
    Expected<Launch> planned = plan_whole_range(request);
    if (planned.problem) {
        Launch launch =
            planned.problem->kind == Diagnostic::misuse ? Launch() : plan_in_part(request);
        return launch.pieces.empty() ? std::move(planned) : std::move(launch);
    }
    const Nest &nest = *planned.value.pieces[0]->nest;
    auto is_doubtful = [&](Value *value) { return is_doubtful_call(nest, value); };
    if (planned.value.whole || nest.request.given_bound ||
        !any_of(nest.function.values(), is_doubtful))
        return planned;
    bool only_ends = all_of(nest.function.values(), [&](Value *value) {
        return !is_doubtful(value) || value->block->is_dead_end;
    });
    Launch stopping = only_ends || request.is_ours() ? plan_with_stops(request, true) : Launch();
    if (!stopping.pieces.empty() && only_ends)
        return stopping;
    if (!stopping.pieces.empty())
        planned.value.stand_in = std::make_unique<Launch>(std::move(stopping));
    return planned;
}

Launch plan_around_worksharing(LoopRequest request)
{
    request.spans_worksharing = true;
    std::unique_ptr<const Region> region =
        plan_piece(request, [](Nest & /*unused*/) { return true; });
    Launch launch;
    if (region && !is_in_doubt(*region) &&
        all_of(region->nest->function.loops, [&](const Loop *loop) {
            const LoopVersion &best = region->schedule.versions[0];
            return best.is_numbered(loop) || contains(best.teams.shared, loop);
        }))
        launch.pieces.push_back(std::move(region));
    return launch;
}

bool may_yield(const Launch &launch)
{
    return !(launch.flags & OFFLOAD_RESUMES) &&
           ((launch.whole && launch.whole->required.doubtful) ||
            any_of(launch.pieces, [](const auto &piece) {
                return piece->nest->request.has_wavefronts || !piece->schedule.pays.empty() ||
                       is_in_doubt(*piece) || may_outgrow_scratch(*piece->nest);
            }));
}

} // namespace offload
