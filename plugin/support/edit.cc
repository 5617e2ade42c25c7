// Inserts code into the current function.
#include "support/edit.h"

#include "gimple-predict.h"
#include "tree-cfgcleanup.h"

namespace offload {

Builder Builder::on(edge e, location_t location)
{
    return {split_edge(e), location};
}

Builder Builder::before(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_prev(&at);
    basic_block block = gimple_bb(statement);
    edge e = gsi_end_p(at) ? split_block_after_labels(block) : split_block(block, gsi_stmt(at));
    return {e->src, gimple_location(statement)};
}

Builder Builder::after(gimple *statement)
{
    basic_block block = gimple_bb(statement);
    return on(stmt_ends_bb_p(statement) ? find_fallthru_edge(block->succs)
                                        : split_block(block, statement),
              gimple_location(statement));
}

void Builder::append(gimple *statement)
{
    // gcov would count it as a run of that line.
    gimple_set_location(statement, flag_test_coverage ? UNKNOWN_LOCATION : location);
    suppress_warning(statement);
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after(&at, statement, GSI_NEW_STMT);
}

tree Builder::value(tree expression)
{
    if (TREE_CODE(expression) == ADDR_EXPR && DECL_P(get_base_address(TREE_OPERAND(expression, 0))))
        TREE_ADDRESSABLE(get_base_address(TREE_OPERAND(expression, 0))) = 1;
    gimple_seq sequence = nullptr;
    tree result = force_gimple_operand(unshare_expr(expression), &sequence, true, NULL_TREE);
    for (gimple_stmt_iterator at = gsi_start(sequence); !gsi_end_p(at);) {
        gimple *statement = gsi_stmt(at);
        gsi_remove(&at, false);
        append(statement);
    }
    return result;
}

void Builder::store(tree place, tree expression)
{
    append(gimple_build_assign(place, AGGREGATE_TYPE_P(TREE_TYPE(place))
                                          ? expression
                                          : value(fold_convert(TREE_TYPE(place), expression))));
}

void Builder::forget(tree variable)
{
    vec<tree, va_gc> *outputs = nullptr;
    vec_safe_push(outputs,
                  build_tree_list(build_tree_list(NULL_TREE, build_string(3, "=m")), variable));
    append(gimple_build_asm_vec("", nullptr, outputs, nullptr, nullptr));
}

void Builder::barrier(const char *assembly, const vector<std::pair<string, tree>> &inputs)
{
    vec<tree, va_gc> *operands = nullptr, *clobbers = nullptr;
    for (const auto &[constraint, operand] : inputs) {
        tree text = build_string(constraint.size() + 1, constraint.c_str());
        vec_safe_push(operands, build_tree_list(build_tree_list(NULL_TREE, text), operand));
    }
    vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(7, "memory")));
    gasm *statement = gimple_build_asm_vec(assembly, operands, nullptr, clobbers, nullptr);
    suppress_warning(statement); // an input need not have been set
    gimple_asm_set_volatile(statement, true);
    append(statement);
    // GCC would write the file's name into the assembly, and not escape its quotes.
    gimple_set_location(statement, UNKNOWN_LOCATION);
}

tree Builder::call(tree callee, const vector<tree> &args)
{
    tree returned = TREE_TYPE(TREE_TYPE(callee));
    auto_vec<tree> operands;
    for (tree arg : args) {
        tree operand = value(arg);
        operands.safe_push(value(
            fold_convert(type_argument_type(TREE_TYPE(callee), operands.length() + 1), operand)));
    }
    gcall *statement = gimple_build_call_vec(callee, operands);
    if (!VOID_TYPE_P(returned))
        gimple_call_set_lhs(statement, make_ssa_name(returned));
    append(statement);
    return gimple_call_lhs(statement);
}

Builder Builder::unless_equal(tree a, tree b, Odds odds)
{
    tree left = value(a), right = value(b);
    basic_block test = block;
    block = split_edge(single_succ_edge(test));
    basic_block taken = split_edge(single_succ_edge(test));
    Builder(test, location).append(gimple_build_cond(NE_EXPR, left, right, NULL_TREE, NULL_TREE));
    edge yes = single_succ_edge(test), no = make_edge(test, block, EDGE_FALSE_VALUE);
    yes->flags = EDGE_TRUE_VALUE;
    yes->probability =
        odds == Odds::even ? profile_probability::even() : profile_probability::very_unlikely();
    no->probability = yes->probability.invert();
    taken->count = yes->count();
    Builder inside(taken, location);
    if (odds == Odds::unlikely)
        inside.append(gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
    return inside;
}

Builder Builder::if_resident()
{
    return unless_equal(runtime_decl(Entry::resident), null_pointer_node);
}

tree Builder::merge(tree mine, tree otherwise)
{
    basic_block join = single_succ(block);
    gphi *phi = create_phi_node(make_ssa_name(TREE_TYPE(otherwise)), join);
    for (edge e : join->preds)
        add_phi_arg(phi, e->src == block ? mine : otherwise, e, location);
    return gimple_phi_result(phi);
}

edge Builder::leave_with(edge like)
{
    edge e = redirect_edge_and_branch(single_succ_edge(block), like->dest);
    for (gphi_iterator at = gsi_start_phis(like->dest); !gsi_end_p(at); gsi_next(&at))
        add_phi_arg(at.phi(), PHI_ARG_DEF_FROM_EDGE(at.phi(), like), e, location);
    loops_state_set(LOOPS_NEED_FIXUP);
    return e;
}

static tree kernel_arg_place(tree kernel_args, int number, tree type)
{
    return build2(MEM_REF, type, build_fold_addr_expr(kernel_args),
                  build_int_cst(build_pointer_type(char_type_node), 8L * number));
}

tree Builder::fill_kernel_args(const vector<tree> &values)
{
    tree kernel_args = create_tmp_var(
        build_array_type_nelts(long_unsigned_type_node, values.size() + 1), "offload_args");
    TREE_ADDRESSABLE(kernel_args) = 1;
    suppress_warning(kernel_args);
    mark_as_ours(kernel_args);
    for (size_t k = 0; k < values.size(); k++)
        if (values[k])
            write_kernel_arg(kernel_args, (int)k, values[k]);
    return kernel_args;
}

void Builder::write_kernel_arg(tree kernel_args, int number, tree expression)
{
    if (TYPE_MODE(TREE_TYPE(expression)) == HFmode)
        expression = build1(VIEW_CONVERT_EXPR, short_unsigned_type_node, value(expression));
    tree type = TREE_TYPE(expression);
    store(kernel_arg_place(kernel_args, number,
                           INTEGRAL_TYPE_P(type)  ? long_unsigned_type_node
                           : POINTER_TYPE_P(type) ? ptr_type_node
                                                  : TYPE_MAIN_VARIANT(type)),
          value(expression));
}

tree Builder::read_kernel_arg(tree kernel_args, int number, tree type)
{
    tree raw = value(kernel_arg_place(kernel_args, number,
                                      INTEGRAL_TYPE_P(type) ? long_unsigned_type_node : type));
    return value(fold_convert(type, raw));
}

void finish_rewriting()
{
    free_dominance_info(CDI_DOMINATORS);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
    if (loops_state_satisfies_p(LOOP_CLOSED_SSA))
        loop_optimizer_finalize();
    loops_state_set(LOOPS_NEED_FIXUP);
    cleanup_tree_cfg();
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
}

} // namespace offload
