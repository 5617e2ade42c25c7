// The host's code for futures.  A loop that uses one becomes
//
//     if (!offload_v2_run(<takes d and handle>)) {
//         alpha = rho / (handle ? offload_v2_await(handle) : d);
//         <the loop as written>
//     }
//
// and `axpy(rho / dot(p, q), p, x)` becomes
//
//     cell = 0;
//     if (offload_v2_resident) offload_v2_offer_cell(dot, &cell);
//     d = dot(p, q), handle = cell;
//     axpy(handle ? offload_v2_offer_future(axpy, 0, handle, <rho / it>) : rho / d, p, x);
#include "codegen/launch.h"
#include "codegen/launch_parts.h"
#include "support/steps.h"

#include "tree-ssa.h"

namespace offload {
namespace {

Builder if_pending(Builder &builder, const Future &future)
{
    return builder.unless_equal(future.handle, build_zero_cst(long_unsigned_type_node));
}

tree from_bits(Builder &builder, tree type, tree bits)
{
    return builder.value(
        build1(VIEW_CONVERT_EXPR, type,
               fold_convert(build_nonstandard_integer_type(TYPE_PRECISION(type), true), bits)));
}

tree await(Builder &builder, const Future &future)
{
    Builder pending = if_pending(builder, future);
    return pending.merge(
        from_bits(pending, TREE_TYPE(future.value), pending.call(Entry::await, {future.handle})),
        future.value);
}

// As the words of an array of struct offload_step.
vector<tree> describe_steps(tree value, const vector<gassign *> &steps)
{
    vector<tree> words(2 * OFFLOAD_MOST_STEPS, build_zero_cst(long_unsigned_type_node));
    for (size_t k = 0; k < steps.size(); value = gimple_assign_lhs(steps[k++])) {
        words[2 * k] = step_header(kind_of_step(steps[k], value), gimple_assign_lhs(steps[k]));
        tree first = gimple_assign_rhs1(steps[k]);
        if (tree second = gimple_assign_rhs2(steps[k]))
            words[2 * k + 1] = fold_convert(double_type_node, first == value ? second : first);
    }
    return words;
}

void offer_future(const Future &future, const Future::Argument &argument)
{
    Builder before = Builder::before(argument.call), pending = if_pending(before, future);
    tree steps = pending.fill_kernel_args(describe_steps(future.value, argument.steps));
    tree bits =
        pending.call(Entry::offer_future, {build_fold_addr_expr(gimple_call_fndecl(argument.call)),
                                           build_int_cst(integer_type_node, argument.number),
                                           future.handle, build_fold_addr_expr(steps)});
    tree plain = gimple_call_arg(argument.call, argument.number);
    gimple_call_set_arg(argument.call, argument.number,
                        pending.merge(from_bits(pending, TREE_TYPE(plain), bits), plain));
    update_stmt(argument.call);
}

void offer_cell(const Future &future, gcall *call)
{
    Builder before = Builder::before(call);
    tree cell = make_cell(before, future);
    before.if_resident().call(Entry::offer_cell,
                              {build_fold_addr_expr(gimple_call_fndecl(call)), cell});
    Builder after = Builder::after(call);
    after.store(runtime_decl(Entry::offers), integer_zero_node); // the callee may not have looked
    after.store(future.handle,
                after.read_kernel_arg(TREE_OPERAND(cell, 0), 0, long_unsigned_type_node));
}

void take_offer(tree result, Entry entry, vector<tree> arguments)
{
    Builder start = Builder::on(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                DECL_SOURCE_LOCATION(current_function_decl));
    Builder offered = start.unless_equal(runtime_decl(Entry::offers), integer_zero_node);
    tree self = own_address(current_function_decl);
    arguments.insert(arguments.begin(),
                     self ? self : null_pointer_node); // which is offered nothing
    start.store(result,
                offered.merge(offered.call(entry, arguments), build_zero_cst(TREE_TYPE(result))));
}

void rename_uses(gimple *statement, const std::map<tree, tree> &names)
{
    use_operand_p use;
    ssa_op_iter at;
    FOR_EACH_SSA_USE_OPERAND(use, statement, at, SSA_OP_USE)
        if (names.count(USE_FROM_PTR(use)))
            SET_USE(use, names.at(USE_FROM_PTR(use)));
    update_stmt(statement);
}

} // namespace

std::function<void()> plan_waiting(const LoopRequest &request)
{
    GccLoop *loop = request.host_loop;
    vector<gimple *> users, glue = glue_for(*request.awaited, loop);
    basic_block *blocks = get_loop_body(loop);
    for (unsigned k = 0; k < loop->num_nodes; k++)
        for (gimple_stmt_iterator at = gsi_start_bb(blocks[k]); !gsi_end_p(at); gsi_next(&at))
            users.push_back(gsi_stmt(at));
    free(blocks);
    return [&request, loop, users, glue] {
        Builder before = Builder::on(loop_preheader_edge(loop), request.source.location);
        std::map<tree, tree> names = {{request.awaited->value, await(before, *request.awaited)}};
        for (gimple *statement : glue) {
            gimple *copy = gimple_copy(statement);
            tree target = gimple_get_lhs(statement);
            gimple_set_lhs(copy, names[target] = copy_ssa_name(target, copy));
            if (is_gimple_call(copy)) {
                gimple_set_vuse(copy, NULL_TREE);
                gimple_set_vdef(copy, NULL_TREE);
            }
            gimple_stmt_iterator end = gsi_last_bb(before.block);
            gsi_insert_after(&end, copy, GSI_NEW_STMT);
            rename_uses(copy, names);
        }
        for (gimple *user : users)
            if (gimple_bb(user))
                rename_uses(user, names);
    };
}

tree make_cell(Builder &builder, const Future &future)
{
    return future.callers_cell ? future.callers_cell
                               : build_fold_addr_expr(builder.fill_kernel_args(
                                     {build_zero_cst(long_unsigned_type_node)}));
}

void add_handle(const Future &future, edge exit)
{
    gphi *phi = create_phi_node(future.handle, exit->dest);
    for (edge e : exit->dest->preds)
        add_phi_arg(phi, build_zero_cst(long_unsigned_type_node), e, UNKNOWN_LOCATION);
}

void hand_over(const Future &future)
{
    if (future.callers_cell)
        take_offer(future.callers_cell, Entry::take_cell, {});
    else if (SSA_NAME_IS_DEFAULT_DEF(future.value))
        take_offer(
            future.handle, Entry::take_future,
            {build_int_cst(integer_type_node, number_of_parameter(SSA_NAME_VAR(future.value)))});
    else if (auto *call = dyn_cast<gcall *>(SSA_NAME_DEF_STMT(future.value)))
        offer_cell(future, call);
    for (const Future::Argument &argument : future.arguments)
        offer_future(future, argument);
}

// A debugger must not show what the host has in place of the value.
void remove_glue(const Future &future)
{
    for (auto statement = future.glue.rbegin(); statement != future.glue.rend(); ++statement) {
        reset_debug_uses(*statement);
        if (!has_zero_uses(gimple_get_lhs(*statement)))
            continue;
        gimple_stmt_iterator at = gsi_for_stmt(*statement);
        unlink_stmt_vdef(*statement);
        gsi_remove(&at, true);
        release_defs(*statement);
    }
    if (!SSA_NAME_IS_DEFAULT_DEF(future.value))
        reset_debug_uses(SSA_NAME_DEF_STMT(future.value));
}

} // namespace offload
