// Answers or removes the markers that the front ends have planted in loops.
#include "codegen/launch.h"
#include "codegen/launch_parts.h"
#include "lift/lift.h"

namespace offload {
namespace {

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

} // namespace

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

tree start_declining(Builder &builder, gimple *question)
{
    if (!question)
        return NULL_TREE;
    tree has_declined = create_tmp_reg(integer_type_node, "declined");
    builder.store(has_declined, integer_zero_node);
    answer(question, has_declined);
    return has_declined;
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
