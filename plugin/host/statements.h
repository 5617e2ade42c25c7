// Walks over the program's own GIMPLE.
#ifndef OFFLOAD_STATEMENTS_H
#define OFFLOAD_STATEMENTS_H

#include "support/runtime.h"

namespace offload {

inline vector<gimple *> statements_in(function *code)
{
    vector<gimple *> statements;
    basic_block block;
    FOR_EACH_BB_FN(block, code)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            statements.push_back(gsi_stmt(at));
    return statements;
}

inline vector<gimple *> statements_of(GccLoop *loop)
{
    vector<gimple *> statements;
    basic_block *blocks = get_loop_body(loop);
    for (unsigned k = 0; k < loop->num_nodes; k++)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(blocks[k]); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            statements.push_back(gsi_stmt(at));
    free(blocks);
    return statements;
}

// Those with a body in SSA form, less the plugin's.
inline vector<tree> program_functions()
{
    vector<tree> functions;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        if (!is_ours(node->decl) && gimple_in_ssa_p(node->get_fun()))
            functions.push_back(node->decl);
    return functions;
}

inline bool is_copy(const gimple *statement)
{
    return gimple_assign_ssa_name_copy_p(const_cast<gimple *>(statement)) ||
           gimple_assign_cast_p(statement);
}

// What the value is a copy or a conversion of.
inline tree original_of(tree value)
{
    while (TREE_CODE(value) == SSA_NAME && is_copy(SSA_NAME_DEF_STMT(value)))
        value = gimple_assign_rhs1(SSA_NAME_DEF_STMT(value));
    return value;
}

// The statement that computes that, or null.
inline gimple *source_of_value(tree value)
{
    value = original_of(value);
    return TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
}

// Whether any use of the name passes the test.  Copies, conversions and phis hand it on.
inline bool any_use(tree name, const std::function<bool(gimple *, tree)> &test)
{
    vector<tree> names = {name};
    for (size_t k = 0; k < names.size(); k++) {
        imm_use_iterator at;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST(use, at, names[k])
        {
            gimple *user = USE_STMT(use);
            tree next = is_a<gphi *>(user) ? gimple_phi_result(user)
                        : is_copy(user)    ? gimple_assign_lhs(user)
                                           : NULL_TREE;
            if (next && TREE_CODE(next) == SSA_NAME) {
                if (!contains(names, next))
                    names.push_back(next);
            } else if (!is_gimple_debug(user) && test(user, names[k])) {
                return true;
            }
        }
    }
    return false;
}

} // namespace offload

#endif
