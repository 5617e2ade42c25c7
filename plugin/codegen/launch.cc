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
// A loop that resumes gets its results back where it starts, and runs as written for a while:
//
//     again:
//     budget = <all>;
//     if (offload_v2_run(&descriptor, kernel arguments)) { i = ...; s = ...; }
//     if ((budget = progress.budget) == 0) goto again;
//     for (; i < n; ) { ...; i++; if (--budget == 0) goto again; }
//
// If the host must compute the bound, the launch goes after the loop's first test instead.  A loop
// is launched only if it has enough work, unless it names its device.
#include "codegen/launch.h"

#include "codegen/cpu_primitives.h"
#include "codegen/work_estimate.h"
#include "ir/supplied.h"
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

using Deliveries = vector<std::pair<tree, tree>>; // a variable of the host's, and its value

void read_results(Interface &interface, Builder &done, tree kernel_args, Deliveries &values)
{
    for (size_t k = 0; k < interface.results.size(); k++)
        for (tree target : interface.region.nest->results[k].targets)
            values.emplace_back(target,
                                done.read_kernel_arg(kernel_args, interface.results[k].kernel_arg,
                                                     TREE_TYPE(target)));
    for (const FinalValue &final : interface.region.nest->finals) {
        tree type = TREE_TYPE(final.target);
        values.emplace_back(
            final.target,
            !final.unchanged
                ? done.read_kernel_arg(kernel_args, interface.arg_of(final.value), type)
                : done.value(final.unchanged->node
                                 ? as_declared(type, unshare_expr(final.unchanged->node))
                                 : build_zero_cst(type)));
    }
}

// The parts of a vector or a 128-bit integer come one by one.
Deliveries join_parts(Builder &done, const Deliveries &values)
{
    Deliveries joined;
    for (const auto &[target, value] : values) {
        if (TREE_CODE(target) != BIT_FIELD_REF) {
            joined.emplace_back(target, value);
            continue;
        }
        tree whole = TREE_OPERAND(target, 0), type = TREE_TYPE(whole);
        auto known = std::find_if(joined.begin(), joined.end(),
                                  [&](const auto &delivery) { return delivery.first == whole; });
        tree &so_far =
            (known == joined.end() ? joined.emplace_back(whole, build_zero_cst(type)) : *known)
                .second;
        so_far = done.value(build3(BIT_INSERT_EXPR, type, so_far, value, TREE_OPERAND(target, 2)));
    }
    return joined;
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

Builder if_true(Builder &builder, tree test)
{
    return builder.unless_equal(test, build_zero_cst(TREE_TYPE(test)), Builder::Odds::even);
}

tree work_of(Builder &builder, const Launch &launch)
{
    tree type = long_unsigned_type_node, work = build_zero_cst(type);
    for (const auto &piece : launch.pieces)
        work = fold_build2(PLUS_EXPR, type, work, fold_convert(type, estimate_work(*piece->nest)));
    return builder.value(work);
}

// With a call, or a loop that data prolongs, only a run can tell.
bool has_known_work(const Nest &nest)
{
    return !any_of(nest.function.values(), [](Value *value) { return value->op == Op::call; }) &&
           all_of(nest.function.loops, [&](const Loop *loop) {
               const Count &count = nest.evolution().count(loop);
               return count.known && !nest.evolution().is_from_data(count.trips());
           });
}

// However small it is, a marked loop may keep its data on the device.
Builder unless_tiny(Builder &builder, const Launch &launch)
{
    tree is_large = build2(GE_EXPR, boolean_type_node, work_of(builder, launch),
                           runtime_decl(Entry::least_marked_work));
    tree resident =
        build2(NE_EXPR, boolean_type_node, runtime_decl(Entry::resident), null_pointer_node);
    return builder.unless_equal(build2(BIT_IOR_EXPR, boolean_type_node, is_large, resident),
                                boolean_false_node);
}

// A smaller loop is worth a launch if its data may be on the device.  The first test is all that a
// small loop pays for, and its odds keep the launch from taking the loop's registers.
Builder if_worthwhile(Builder &builder, const Launch &launch)
{
    enum { RESIDENT_SHIFT = 5 };
    tree type = long_unsigned_type_node, work = work_of(builder, launch);
    tree least = builder.value(runtime_decl(Entry::least_work));
    tree smaller = build2(RSHIFT_EXPR, type, least, build_int_cst(type, RESIDENT_SHIFT));
    Builder inside =
        builder.unless_equal(build2(GE_EXPR, boolean_type_node, work, smaller), boolean_false_node);
    tree resident =
        build2(NE_EXPR, boolean_type_node, runtime_decl(Entry::resident), null_pointer_node);
    return if_true(inside, build2(BIT_IOR_EXPR, boolean_type_node, resident,
                                  build2(GE_EXPR, boolean_type_node, work, least)));
}

vector<tree> from_host(const KernelArguments &kernel_args)
{
    vector<tree> values = kernel_args.from_host;
    std::replace_if(values.begin(), values.end(), supplied_as, NULL_TREE);
    return values;
}

// The kernel arguments of its inspectors come first, since its own point to them.
tree fill_kernel_args(Builder &builder, Descriptors &descriptors, const Region &region)
{
    Interface &interface = descriptors.of(region).interface;
    vector<tree> values = from_host(interface.kernel_args);
    // The runtime compares an inspector's kernel arguments with those of earlier runs, to the last
    // bit.
    for (size_t k = 0; region.nest->request.is_inspector && k < values.size(); k++)
        if (values[k] && TYPE_MODE(TREE_TYPE(values[k])) == SFmode)
            values[k] = build1(VIEW_CONVERT_EXPR, unsigned_type_node, values[k]);
    if (region.tracking.inspector.slice)
        values[interface.inspector_arg] = build_fold_addr_expr(
            fill_kernel_args(builder, descriptors, *region.tracking.inspector.slice));
    if (region.tracking.census.slice)
        values[interface.census_arg] = build_fold_addr_expr(
            fill_kernel_args(builder, descriptors, *region.tracking.census.slice));
    return builder.fill_kernel_args(values);
}

void answer(gimple *question, tree value)
{
    tree result = gimple_call_lhs(question);
    gimple_stmt_iterator at = gsi_for_stmt(question);
    unlink_stmt_vdef(question);
    if (tree memory = gimple_vdef(question); memory && TREE_CODE(memory) == SSA_NAME)
        release_ssa_name(memory);
    gsi_replace(&at, result ? (gimple *)gimple_build_assign(result, value) : gimple_build_nop(),
                true);
}

// The marker in the loop's body that asks whether the launch has declined, or null.
gimple *find_question(GccLoop *loop)
{
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block);
             block->loop_father == loop && !gsi_end_p(at); gsi_next(&at))
            if (question_of(gsi_stmt(at)) == Question::has_declined)
                return gsi_stmt(at);
    return nullptr;
}

Builder if_large_enough(Builder &builder, const Launch &launch)
{
    const LoopRequest &request = launch.pieces[0]->nest->request;
    if (request.source.directive && request.source.directive->device != OFFLOAD_AUTO)
        return builder;
    if (!request.is_marked())
        return if_worthwhile(builder, launch);
    return all_of(launch.pieces, [](auto &piece) { return has_known_work(*piece->nest); })
               ? unless_tiny(builder, launch)
               : builder;
}

struct Call {
    Builder done; // for when the run has happened
    Deliveries values;
    tree kernel_args;
};

Call call_runtime(Builder &builder, const Launch &launch, Descriptors &descriptors,
                  tree progress = NULL_TREE, tree replaced = NULL_TREE)
{
    vector<tree> kernel_args; // of each piece
    for (const auto &piece : launch.pieces)
        kernel_args.push_back(fill_kernel_args(builder, descriptors, *piece));
    tree descriptor = descriptors.of(*launch.pieces[0]).descriptor, own_args = kernel_args[0];
    if (launch.whole) {
        KernelArguments whole_args;
        for (tree piece_args : kernel_args)
            whole_args.add(1, build_fold_addr_expr(piece_args));
        if (progress)
            whole_args.add(1, build_fold_addr_expr(progress));
        descriptor = descriptors.of_whole(launch, whole_args, replaced);
        own_args = builder.fill_kernel_args(from_host(whole_args));
    }
    Builder done =
        if_true(builder, builder.call(Entry::run, {descriptor, build_fold_addr_expr(own_args)}));
    Deliveries values;
    for (size_t k = 0; k < kernel_args.size(); k++)
        read_results(descriptors.of(*launch.pieces[k]).interface, done, kernel_args[k], values);
    values = join_parts(done, values);
    return {done, values, own_args};
}

tree start_declining(Builder &builder, gimple *question)
{
    if (!question)
        return NULL_TREE;
    tree has_declined = create_tmp_reg(integer_type_node, "declined");
    builder.store(has_declined, integer_zero_node);
    answer(question, has_declined);
    return has_declined;
}

void add_launch(const Launch &launch, Descriptors &descriptors, edge exit, gimple *question)
{
    const Region &region = *launch.pieces[0];
    GccLoop *loop = region.nest->request.host_loop;
    edge place = region.nest->request.given_bound
                     ? EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit)
                     : loop_preheader_edge(loop);
    Builder builder = Builder::on(place, region.nest->request.source.location);
    tree has_declined = start_declining(builder, question);
    if (region.nest->request.given_bound)
        builder = builder.unless_equal(
            add_loop_variable(loop, boolean_true_node,
                              [](Builder &, tree) { return boolean_false_node; }),
            boolean_false_node);
    builder = if_large_enough(builder, launch);
    Call call = call_runtime(builder, launch, descriptors);
    edge around = call.done.leave_with(exit);
    if (question)
        builder.store(has_declined, builder.call(Entry::declines, {}));
    for (auto [target, value] : call.values)
        SET_PHI_ARG_DEF(as_a<gphi *>(SSA_NAME_DEF_STMT(target)), around->dest_idx, value);
    show_results(launch.whole ? *launch.whole : *region.nest,
                 descriptors.of(region).interface.results, call.kernel_args, exit);
}

// The pieces were lifted from the header's phis, which the new blocks come before.
void rename_in_new_blocks(int first_block, const std::map<tree, tree> &names)
{
    for (int k = first_block; k < last_basic_block_for_fn(cfun); k++)
        for (gimple_stmt_iterator at = gsi_start_bb(BASIC_BLOCK_FOR_FN(cfun, k)); !gsi_end_p(at);
             gsi_next(&at)) {
            use_operand_p use;
            ssa_op_iter operands;
            FOR_EACH_SSA_USE_OPERAND(use, gsi_stmt(at), operands, SSA_OP_USE)
                if (names.count(USE_FROM_PTR(use)))
                    SET_USE(use, names.at(USE_FROM_PTR(use)));
        }
}

void add_resuming_launch(const Launch &launch, Descriptors &descriptors, gimple *question,
                         tree replaced)
{
    const LoopRequest &request = launch.whole->request;
    GccLoop *loop = request.host_loop;
    location_t location = request.source.location;
    tree word = long_unsigned_type_node, zero = build_zero_cst(word);
    Builder before = Builder::on(loop_preheader_edge(loop), location);
    tree has_declined = start_declining(before, question), budget = create_tmp_reg(word, "budget");
    tree progress =
        before.fill_kernel_args(vector(sizeof(offload_progress) / sizeof(uint64_t), zero));
    vector<std::pair<gphi *, tree>> variables;
    for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at))
        if (tree name = gimple_phi_result(at.phi()); !virtual_operand_p(name)) {
            tree variable =
                variables.emplace_back(at.phi(), create_tmp_reg(TREE_TYPE(name))).second;
            suppress_warning(variable);
            before.store(variable, PHI_ARG_DEF_FROM_EDGE(at.phi(), loop_preheader_edge(loop)));
        }

    int first_block = last_basic_block_for_fn(cfun);
    Builder builder = Builder::on(loop_preheader_edge(loop), location);
    basic_block again = builder.block;
    std::map<tree, tree> names, variable_of;
    for (auto [phi, variable] : variables) {
        variable_of[gimple_phi_result(phi)] = variable;
        builder.store(names[gimple_phi_result(phi)] = make_ssa_name(TREE_TYPE(variable)), variable);
    }
    builder.store(budget, build_all_ones_cst(word));
    Builder inside = if_large_enough(builder, launch);
    inside.write_kernel_arg(progress, 0, build_all_ones_cst(word));
    Call call = call_runtime(inside, launch, descriptors, progress, replaced);
    for (auto [target, value] : call.values)
        call.done.store(variable_of.at(target), value);
    inside.store(budget, inside.read_kernel_arg(progress, 0, word));
    if (question) { // the team starts from the first iteration
        tree done = inside.read_kernel_arg(progress, offsetof(offload_progress, done) / 8, word);
        Builder fresh = if_true(inside, build2(EQ_EXPR, boolean_type_node, done, zero));
        fresh.store(has_declined, fresh.call(Entry::declines, {}));
    }
    rename_in_new_blocks(first_block, names);

    auto go_again_if_spent = [&](Builder &at) {
        Builder spent =
            at.unless_equal(build2(EQ_EXPR, boolean_type_node, budget, zero), boolean_false_node);
        redirect_edge_and_branch(single_succ_edge(spent.block), again);
        return spent;
    };
    builder = Builder::on(loop_preheader_edge(loop), location);
    go_again_if_spent(builder);
    for (auto [phi, variable] : variables) {
        tree name = make_ssa_name(TREE_TYPE(variable));
        builder.store(name, variable);
        SET_PHI_ARG_DEF(phi, loop_preheader_edge(loop)->dest_idx, name);
    }
    Builder latch = Builder::on(loop_latch_edge(loop), location);
    latch.store(budget, build2(MINUS_EXPR, word, budget, build_one_cst(word)));
    Builder spent = go_again_if_spent(latch);
    for (auto [phi, variable] : variables)
        spent.store(variable, PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop)));
    loops_state_set(LOOPS_NEED_FIXUP);
}

} // namespace

std::function<void()> plan_launch(const Launch &launch, Descriptors &descriptors)
{
    const LoopRequest &request = launch.pieces[0]->nest->request;
    edge exit = main_exit(request.host_loop);
    gimple *question = request.may_decline() ? find_question(request.host_loop) : nullptr;
    return [&launch, &descriptors, exit, question] {
        if (launch.flags & OFFLOAD_RESUMES)
            add_resuming_launch(launch, descriptors, question, NULL_TREE);
        else
            add_launch(launch, descriptors, exit, question);
        if (launch.stand_in)
            add_resuming_launch(*launch.stand_in, descriptors, nullptr,
                                descriptors.of(*launch.pieces[0]).descriptor);
    };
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

void remove_markers()
{
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
            gimple *statement = gsi_stmt(at);
            if (question_of(statement)) {
                gsi_next(&at);
                answer(statement, integer_zero_node);
                continue;
            }
            if (!is_marker_call(statement)) {
                gsi_next(&at);
                continue;
            }
            unlink_stmt_vdef(statement);
            gsi_remove(&at, true);
            release_defs(statement);
        }
}

} // namespace offload
