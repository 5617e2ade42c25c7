// A loop that resumes gets its results back where it starts, and runs as written for a while:
//
//     again:
//     budget = <all>;
//     if (offload_v2_run(&descriptor, kernel arguments)) { i = ...; s = ...; }
//     if ((budget = progress.budget) == 0) goto again;
//     for (; i < n; ) { ...; i++; if (--budget == 0) goto again; }
#include "codegen/launch_parts.h"

namespace offload {
namespace {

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

} // namespace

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
    RuntimeCall call = call_runtime(inside, launch, descriptors, progress, replaced);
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

} // namespace offload
