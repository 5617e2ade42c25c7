// The loop stays as it was written, as the sequential version.
//
//     kernel arguments[0] = a; kernel arguments[1] = n; kernel arguments[2] = s;
//     if (offload_v2_run(&descriptor, kernel arguments)) {
//         s = kernel arguments[2];
//     } else {
//         for (i = 0; i < n; i++) s += a[i];
//         if (<verifying>) { kernel arguments[2] = s; offload_v2_ran_as_written(kernel arguments);
//         }
//     }
//
// If the host must compute the bound, the launch goes after the loop's first test instead.  A
// fusion is launched before its first member, and each member is skipped if it has run.
#include "codegen/launch.h"

#include "codegen/launch_parts.h"
#include "lift/lift.h"

namespace offload {
namespace {

// A new variable of the loop: `start` at first, and afterwards what `step` makes of it.
tree add_loop_variable(GccLoop *loop, tree start, const std::function<tree(Builder &, tree)> &step)
{
    tree variable = make_ssa_name(TREE_TYPE(start));
    Builder latch = Builder::on(loop_latch_edge(loop), UNKNOWN_LOCATION);
    tree next = step(latch, variable);
    gphi *phi = create_phi_node(variable, loop->header);
    for (edge e : loop->header->preds)
        add_phi_arg(phi, e->src == latch.block ? next : start, e, UNKNOWN_LOCATION);
    return variable;
}

tree value_on_exit(tree target, edge exit)
{
    if (TREE_CODE(target) != BIT_FIELD_REF)
        return PHI_ARG_DEF_FROM_EDGE(SSA_NAME_DEF_STMT(target), exit);
    return fold_build3(BIT_FIELD_REF, TREE_TYPE(target),
                       value_on_exit(TREE_OPERAND(target, 0), exit), TREE_OPERAND(target, 1),
                       TREE_OPERAND(target, 2));
}

// OFFLOAD_VERIFY takes the loop as written for its reference.  It keeps offload_v2_least_work at 0.
void show_results(const Nest &nest, const vector<offload_result> &results, tree kernel_args,
                  edge exit)
{
    vector<std::pair<int, tree>> values;
    for (size_t k = 0; k < nest.results.size(); k++)
        if (const vector<tree> &targets = nest.results[k].targets; !targets.empty())
            values.emplace_back(results[k].kernel_arg, value_on_exit(targets[0], exit));
    Builder after =
        Builder::on(exit, nest.request.source.location)
            .unless_equal(build2(EQ_EXPR, boolean_type_node, runtime_decl(Entry::least_work),
                                 build_zero_cst(long_unsigned_type_node)),
                          boolean_false_node);
    for (auto [kernel_arg, value] : values)
        after.write_kernel_arg(kernel_args, kernel_arg, value);
    after.call(Entry::ran_as_written, {build_fold_addr_expr(kernel_args)});
}

// The values may be for other loops too.
void leave_loop(Builder &builder, edge exit, const Deliveries &values)
{
    edge around = builder.leave_with(exit);
    for (auto [target, value] : values)
        if (auto *phi = safe_dyn_cast<gphi *>(SSA_NAME_DEF_STMT(target));
            phi && gimple_bb(phi) == exit->dest)
            SET_PHI_ARG_DEF(phi, around->dest_idx, value);
}

void add_launch(const Launch &launch, Descriptors &descriptors, edge exit, gimple *question,
                tree openmp)
{
    const Region &region = *launch.pieces[0];
    GccLoop *loop = region.nest->request.host_loop;
    edge place = region.nest->request.given_bound
                     ? EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit)
                     : loop_preheader_edge(loop);
    Builder builder = Builder::on(place, region.nest->request.source.location);
    if (launch.future && launch.future->handle)
        add_handle(*launch.future, exit);
    if (launch.fusion) {
        Builder fused = if_true(builder, launch.fusion->has_run);
        leave_loop(fused, exit, launch.fusion->values);
    }
    tree has_declined = start_declining(builder, question);
    if (region.nest->request.given_bound)
        builder = builder.unless_equal(
            add_loop_variable(loop, boolean_true_node,
                              [](Builder &, tree) { return boolean_false_node; }),
            boolean_false_node);
    builder = if_large_enough(builder, launch);
    if (openmp)
        builder =
            builder.unless_equal(build2(EQ_EXPR, boolean_type_node,
                                        builder.call(Entry::has_team, {openmp}), integer_zero_node),
                                 boolean_false_node);
    RuntimeCall call = call_runtime(builder, launch, descriptors);
    leave_loop(call.done, exit, call.values);
    if (question)
        builder.store(has_declined, builder.call(Entry::declines, {}));
    if (!launch.request().shortcut)
        show_results(launch.whole ? *launch.whole : *region.nest,
                     descriptors.of(region).interface.results, call.kernel_args, exit);
}

} // namespace

std::function<void()> plan_launch(const Launch &launch, Descriptors &descriptors, tree openmp)
{
    const LoopRequest &request = launch.request();
    edge exit = main_exit(request.host_loop);
    gimple *question = request.may_decline() ? find_question(request.host_loop) : nullptr;
    std::function<void()> add_waiting = request.awaited ? plan_waiting(request) : [] {};
    return [&launch, &descriptors, exit, question, openmp, add_waiting] {
        if (launch.flags & OFFLOAD_RESUMES)
            add_resuming_launch(launch, descriptors, question, NULL_TREE);
        else
            add_launch(launch, descriptors, exit, question, openmp);
        add_waiting();
        if (launch.stand_in)
            add_resuming_launch(*launch.stand_in, descriptors, nullptr,
                                descriptors.of(*launch.pieces[0]).descriptor);
    };
}

void add_fused_launch(Fusion &fusion, Descriptors &descriptors)
{
    const LoopRequest &first = fusion.members[0]->request();
    Builder builder = Builder::on(loop_preheader_edge(first.host_loop), first.source.location);
    for (gimple *statement : fusion.hoisted) {
        gimple_stmt_iterator from = gsi_for_stmt(statement);
        gsi_move_to_bb_end(&from, builder.block);
    }
    Builder inside = if_large_enough(builder, fusion.launch);
    RuntimeCall call = call_runtime(inside, fusion.launch, descriptors);
    auto if_done = [&](tree value) {
        tree zero = build_zero_cst(TREE_TYPE(value));
        return inside.merge(call.done.merge(value, zero), zero);
    };
    fusion.has_run = if_done(boolean_true_node);
    for (auto [target, value] : call.values)
        fusion.values.emplace_back(target, if_done(value));
}

void count_iterations(GccLoop *loop, tree descriptor)
{
    tree type = long_unsigned_type_node;
    calculate_dominance_info(CDI_DOMINATORS);
    auto_vec<edge> exits = get_loop_exit_edges(loop);
    free_dominance_info(CDI_DOMINATORS);
    tree count = add_loop_variable(loop, build_zero_cst(type), [&](Builder &latch, tree before) {
        return latch.value(build2(PLUS_EXPR, type, before, build_one_cst(type)));
    });
    for (edge e : exits)
        if (!(e->flags & EDGE_COMPLEX))
            Builder::on(e, UNKNOWN_LOCATION).call(Entry::ran_on_host, {descriptor, count});
}

} // namespace offload
