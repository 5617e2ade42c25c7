//     if (!offload_v2_run(<takes d and slot>)) {
//         alpha = rho / (slot ? offload_v2_await(slot) : d);
//         <the loop as written>
//     }
#include "codegen/launch.h"
#include "codegen/launch_parts.h"

#include "tree-ssa.h"

namespace offload {
namespace {

tree await(Builder &builder, const Future &future)
{
    tree type = TREE_TYPE(future.value);
    Builder pending = builder.unless_equal(future.slot, build_zero_cst(long_unsigned_type_node));
    tree bits = fold_convert(build_nonstandard_integer_type(TYPE_PRECISION(type), true),
                             pending.call(Entry::await, {future.slot}));
    return pending.merge(pending.value(build1(VIEW_CONVERT_EXPR, type, bits)), future.value);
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

void add_slot(const Future &future, edge exit)
{
    gphi *phi = create_phi_node(future.slot, exit->dest);
    for (edge e : exit->dest->preds)
        add_phi_arg(phi, build_zero_cst(long_unsigned_type_node), e, UNKNOWN_LOCATION);
}

// A debugger must not show what the host has in place of the value.
void remove_glue(const Future &future)
{
    for (auto statement = future.glue.rbegin(); statement != future.glue.rend(); ++statement) {
        reset_debug_uses(*statement);
        gimple_stmt_iterator at = gsi_for_stmt(*statement);
        unlink_stmt_vdef(*statement);
        gsi_remove(&at, true);
        release_defs(*statement);
    }
    reset_debug_uses(SSA_NAME_DEF_STMT(future.value));
}

} // namespace offload
