// Finds the iterators that a region may count with a copy of.
#include "lift/lifter.h"

namespace offload {
namespace {

bool mentions(gimple *statement, tree variable)
{
    auto is_it = [](gimple * /*unused*/, tree base, tree /*unused*/, void *wanted) {
        return get_base_address(base) == wanted;
    };
    return !is_gimple_debug(statement) && !gimple_clobber_p(statement) &&
           walk_stmt_load_store_addr_ops(statement, variable, is_it, is_it, is_it);
}

// Each run of the loop must start from a new value, since a region leaves the host's as it was.
bool is_initialisation(gimple *statement, tree variable, GccLoop *loop)
{
    for (unsigned k = 1; k < gimple_num_ops(statement); k++)
        if (tree operand = gimple_op(statement, k);
            operand && get_base_address(TREE_CODE(operand) == ADDR_EXPR ? TREE_OPERAND(operand, 0)
                                                                        : operand) == variable)
            return false;
    basic_block block = gimple_bb(statement);
    return gimple_get_lhs(statement) == variable && block->loop_father == loop_outer(loop) &&
           dominated_by_p(CDI_DOMINATORS, loop->header, block);
}

bool is_seen_only_by(GccLoop *loop, tree variable)
{
    bool is_initialised = false;
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            if (mentions(at.phi(), variable))
                return false;
        if (flow_bb_inside_loop_p(loop, block))
            continue;
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (mentions(gsi_stmt(at), variable) &&
                !(is_initialised = is_initialisation(gsi_stmt(at), variable, loop)))
                return false;
    }
    return is_initialised;
}

} // namespace

vector<tree> iterators_of(GccLoop *loop, const SourceLoop &source)
{
    vector<tree> iterators;
    if (source.iterators.empty() || (loop_preheader_edge(loop)->flags & EDGE_IRREDUCIBLE_LOOP))
        return iterators;
    for (tree variable : cfun->local_decls)
        if (source.iterators.count(source_uid(variable)) &&
            !source.variables.count(source_uid(variable)) && !is_global_var(variable) &&
            !TREE_ADDRESSABLE(TREE_TYPE(variable)) && !TREE_THIS_VOLATILE(variable) &&
            is_seen_only_by(loop, variable))
            iterators.push_back(variable);
    return iterators;
}

// Nothing else is stored before the loop.
bool has_opaque_iterator(const Function &function)
{
    return any_of(function.values(), [](const Value *value) {
        return value->op == Op::store && value->args[1]->op == Op::input &&
               TREE_CODE(value->args[1]->node) == MEM_REF && !value->block->loop;
    });
}

} // namespace offload
