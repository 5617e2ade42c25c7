//     static double t;
//     ... t = 1 / u[i]; a[i] = t * v[i]; ...
//
// If every load follows a store in its own block, GCC does away with the variable.  A region that
// took its address would keep it alive, and OpenMP's threads would then fight over its cache line.
// So each load takes the stored value here already, and the stores go.
#include "host/temporaries.h"

#include "front/directive.h"
#include "host/statements.h"

namespace offload {
namespace {

bool is_candidate(tree variable)
{
    return VAR_P(variable) && TREE_STATIC(variable) && !TREE_PUBLIC(variable) &&
           !TREE_ADDRESSABLE(variable) && !TREE_THIS_VOLATILE(variable) &&
           !TREE_READONLY(variable) && !DECL_PRESERVE_P(variable) && !DECL_SECTION_NAME(variable) &&
           !DECL_HARD_REGISTER(variable) &&
           (SCALAR_FLOAT_TYPE_P(TREE_TYPE(variable)) || INTEGRAL_TYPE_P(TREE_TYPE(variable))) &&
           varpool_node::get(variable) && !varpool_node::get(variable)->has_aliases_p() &&
           !varpool_node::get(variable)->alias;
}

bool is_plain_value(tree value)
{
    return CONSTANT_CLASS_P(value) ||
           (TREE_CODE(value) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value));
}

struct Uses {
    bool is_temporary = true, is_beside_loop = false;
    std::map<tree, vector<gimple *>> statements; // by function
};

using AllUses = std::map<tree, Uses, bool (*)(tree, tree)>;

bool by_uid(tree a, tree b)
{
    return DECL_UID(a) < DECL_UID(b);
}

vector<tree> candidates_in(gimple *statement)
{
    vector<tree> found;
    for (unsigned k = 0; k < gimple_num_ops(statement); k++)
        if (tree operand = gimple_op(statement, k))
            visit_tree(&operand, [&](tree *node) {
                if (is_candidate(*node))
                    found.push_back(*node);
                return !DECL_P(*node) && !TYPE_P(*node);
            });
    return found;
}

void find_uses(tree function, AllUses &all)
{
    struct function *code = DECL_STRUCT_FUNCTION(function);
    vector<gimple *> statements = statements_in(code);
    bool has_loop = any_of(statements, is_marker_call),
         is_plain = gimple_in_ssa_p(code) && opt_for_fn(function, optimize) &&
                    !opt_for_fn(function, optimize_debug);
    std::set<tree> stored; // since the block began, or called anything
    basic_block block = nullptr;
    for (gimple *statement : statements) {
        if (std::exchange(block, gimple_bb(statement)) != gimple_bb(statement) ||
            !is_gimple_assign(statement))
            stored.clear();
        for (tree variable : candidates_in(statement)) {
            Uses &uses = all[variable];
            bool is_move = gimple_assign_single_p(statement);
            bool is_store = is_move && gimple_assign_lhs(statement) == variable;
            bool is_load = is_move && gimple_assign_rhs1(statement) == variable;
            uses.is_temporary &=
                is_plain && (is_load ? stored.count(variable)
                                     : is_store && is_plain_value(gimple_assign_rhs1(statement)));
            uses.is_beside_loop |= has_loop;
            uses.statements[function].push_back(statement);
            if (is_store)
                stored.insert(variable);
        }
    }
}

void forward(tree variable, tree function, const vector<gimple *> &statements)
{
    push_cfun(DECL_STRUCT_FUNCTION(function));
    tree value = NULL_TREE;
    for (gimple *statement : statements) {
        gimple_stmt_iterator at = gsi_for_stmt(statement);
        if (gimple_assign_lhs(statement) == variable) {
            value = gimple_assign_rhs1(statement);
            unlink_stmt_vdef(statement);
            gsi_remove(&at, true);
            release_defs(statement);
        } else {
            gimple_assign_set_rhs_from_tree(&at, value);
            update_stmt(gsi_stmt(at));
        }
    }
    cgraph_edge::rebuild_edges();
    pop_cfun();
}

} // namespace

void remove_temporaries()
{
    AllUses all(by_uid);
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        find_uses(node->decl, all);
    for (const auto &[variable, uses] : all)
        if (uses.is_temporary && uses.is_beside_loop)
            for (const auto &[function, statements] : uses.statements)
                forward(variable, function, statements);
}

} // namespace offload
