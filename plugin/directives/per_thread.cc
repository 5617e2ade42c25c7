// A forward data-flow analysis on the syntax tree.  A private variable differs between threads if
// it comes from the thread's number, from threadprivate storage, from a critical or atomic
// construct, or from the iterations that the thread happened to get.
#include "directives/per_thread.h"

#include "directives/constructs.h"
#include "directives/cxx.h"
#include "directives/trees.h"

namespace offload {
namespace {

bool may_return_per_thread(tree call)
{
    tree callee = get_callee_fndecl(call);
    if (is_standard_accessor(callee))
        return false;
    if (callee && is_system_function(callee))
        return contains(vector<string>{"omp_get_thread_num", "omp_get_team_num",
                                       "omp_get_ancestor_thread_num", "pthread_self"},
                        callee_name(call));
    auto known = callee ? function_extents.find(DECL_UID(callee)) : function_extents.end();
    return CALL_EXPR_FN(call) &&
           (known == function_extents.end() || known->second.asks_thread_number);
}

bool adds_to(tree statement, tree variable)
{
    return any_part(statement, [&](tree node) {
        tree_code code = TREE_CODE(node);
        if (code != PLUS_EXPR && code != MINUS_EXPR)
            return code != MODIFY_EXPR && written_variable(node) == variable;
        return root_variable(TREE_OPERAND(node, 0)) == variable ||
               root_variable(TREE_OPERAND(node, 1)) == variable;
    });
}

// Whether the merge does arithmetic on the variable that the loop does not.
bool computes_otherwise(tree merge, tree loop, tree variable)
{
    auto applies = [&](tree statement, tree_code code) {
        return any_part(statement, [&](tree node) {
            return TREE_CODE(node) == code && mentions(node, variable);
        });
    };
    return any_of(vector{MULT_EXPR, RDIV_EXPR, TRUNC_DIV_EXPR, TRUNC_MOD_EXPR, LSHIFT_EXPR,
                         RSHIFT_EXPR, BIT_XOR_EXPR},
                  [&](tree_code code) { return applies(merge, code) && !applies(loop, code); });
}

bool may_hold_address(tree type)
{
    return POINTER_TYPE_P(type) || AGGREGATE_TYPE_P(type);
}

class Analysis {
public:
    PerThread found;

    explicit Analysis(tree function)
    {
        has_jumps = any_part(DECL_SAVED_TREE(function), [](tree node) {
            return TREE_CODE(node) == GOTO_EXPR && !DECL_ARTIFICIAL(GOTO_DESTINATION(node));
        });
        for (int pass = 0; pass <= (int)has_jumps; pass++)
            differs(DECL_SAVED_TREE(function));
    }

private:
    bool has_jumps;
    std::set<tree> differing, allocated;    // variables; the second point to a thread's own block
    std::map<tree, std::set<tree>> left_by; // for a variable, the loops that leave it differing
    std::map<tree, std::set<tree>> targets; // the private variables that one may point to
    std::optional<std::set<tree>> privates; // of the team around; without one, all locals are
    tree loop = NULL_TREE, exclusive = NULL_TREE;
    std::set<tree> assigned;   // in that loop
    bool is_divergent = false; // only some threads get here

    bool is_private(tree variable) const
    {
        return !is_global_var(variable) && (!privates || privates->count(variable));
    }

    // A sum may be added to another, and a minimum compared, and nothing shows how they were
    // divided.
    bool is_merged(tree variable, tree from) const
    {
        return exclusive && adds_to(exclusive, variable) == adds_to(from, variable) &&
               !computes_otherwise(exclusive, from, variable) &&
               !any_part(exclusive, [](tree node) {
                   return TREE_CODE(node) == CALL_EXPR && TREE_SIDE_EFFECTS(node);
               });
    }

    void note_targets(tree holder, tree value)
    {
        any_part(value, [&](tree part) {
            tree base =
                TREE_CODE(part) == ADDR_EXPR ? get_base_address(TREE_OPERAND(part, 0)) : NULL_TREE;
            if (is_variable(base) && is_private(base) && base != holder)
                targets[holder].insert(base);
            if (is_variable(part) && part != holder && targets.count(part))
                targets[holder].insert(targets[part].begin(), targets[part].end());
            return false;
        });
    }

    // What is read through a pointer or a reference counts as read from it too.
    bool read(tree variable)
    {
        if (auto known = targets.find(variable); known != targets.end())
            for (tree target : known->second)
                if (read_itself(target))
                    differing.insert(variable);
        return read_itself(variable);
    }

    bool read_itself(tree variable)
    {
        if (!differing.count(variable) && !(VAR_P(variable) && DECL_THREAD_LOCAL_P(variable)))
            return false;
        if (loop)
            found.loops[loop].reads.insert(variable);
        for (tree from : left_by[variable])
            found.loops[from].leaves |= from != loop && !is_merged(variable, from);
        return true;
    }

    void write(tree variable, bool is_whole, bool value_differs)
    {
        if (auto known = targets.find(variable); !is_whole && known != targets.end())
            for (tree target : known->second)
                write_itself(target, false, value_differs);
        write_itself(variable, is_whole, value_differs);
    }

    void write_itself(tree variable, bool is_whole, bool value_differs)
    {
        if (!variable || !is_private(variable) ||
            (!is_whole && POINTER_TYPE_P(TREE_TYPE(variable)) && !allocated.count(variable) &&
             !differing.count(variable)))
            return;
        if (loop)
            assigned.insert(variable);
        if (value_differs || is_divergent || (exclusive && !loop)) {
            differing.insert(variable);
        } else if (is_whole && !has_jumps) {
            differing.erase(variable);
            left_by.erase(variable);
        }
    }

    bool assignment(tree target, tree value)
    {
        bool value_differs = differs(value);
        if (tree bare = tree_strip_nop_conversions(value);
            TREE_CODE(bare) == CALL_EXPR || TREE_CODE(bare) == ADDR_EXPR)
            if (tree pointee = root_variable(bare); !pointee || is_private(pointee))
                allocated.insert(target);
        if (tree holder = root_variable(target); holder && may_hold_address(TREE_TYPE(target)))
            note_targets(holder, value);
        // A store to an array reads nothing of it.
        for (tree part = target; !is_variable(part); part = TREE_OPERAND(part, 0)) {
            if (!handled_component_p(part)) {
                value_differs |= differs(part);
                break;
            }
            value_differs |= TREE_CODE(part) == ARRAY_REF && differs(TREE_OPERAND(part, 1));
        }
        write(root_variable(target), is_variable(target), value_differs);
        return value_differs;
    }

    bool call(tree node)
    {
        bool arguments_differ = false, lends = false;
        for (int k = 0; k < call_expr_nargs(node); k++)
            arguments_differ |= differs(CALL_EXPR_ARG(node, k));
        bool result_differs = may_return_per_thread(node);
        for (int k = 0; k < call_expr_nargs(node); k++)
            if (tree argument = CALL_EXPR_ARG(node, k), root = root_variable(argument);
                POINTER_TYPE_P(TREE_TYPE(argument)) && root && is_private(root)) {
                lends |= !POINTER_TYPE_P(TREE_TYPE(root)) || allocated.count(root) ||
                         targets.count(root);
                write(root, false, arguments_differ || (result_differs && !loop));
            }
        if (arguments_differ || lends)
            found.calls.insert(node);
        if (loop && starts_with(callee_name(node), "omp_") && result_differs)
            found.loops[loop].reads.insert(get_callee_fndecl(node));
        return arguments_differ || (result_differs && (!loop || is_system_call(node)));
    }

    static bool is_system_call(tree node)
    {
        return get_callee_fndecl(node) && is_system_function(get_callee_fndecl(node));
    }

    // The statement may be skipped, so what differed before it still may.
    bool perhaps(tree statement, bool test_differs)
    {
        std::set<tree> before = differing;
        auto sources = left_by;
        bool was_divergent = std::exchange(is_divergent, is_divergent || test_differs);
        bool value_differs = differs(statement);
        is_divergent = was_divergent;
        differing.merge(before);
        for (auto &[variable, loops] : sources)
            left_by[variable].merge(loops);
        return value_differs || test_differs;
    }

    void repeatedly(tree test, const vector<tree> &statements)
    {
        for (size_t known = -1; known != differing.size();) {
            known = differing.size();
            bool test_differs = differs(test);
            for (tree statement : statements)
                perhaps(statement, test_differs);
        }
    }

    void declare_clauses(tree construct)
    {
        for (tree clause : clauses_of(construct))
            if (privates &&
                contains(vector{OMP_CLAUSE_PRIVATE, OMP_CLAUSE_FIRSTPRIVATE, OMP_CLAUSE_REDUCTION},
                         OMP_CLAUSE_CODE(clause)))
                privates->insert(root_variable(OMP_CLAUSE_DECL(clause)));
    }

    void share(tree construct)
    {
        tree inner = loop = innermost_construct(construct);
        found.loops[loop];
        assigned.clear();
        for (int k = 0; k < TREE_VEC_LENGTH(OMP_FOR_INIT(inner)); k++)
            differing.erase(TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(inner), k), 0));
        repeatedly(NULL_TREE, {OMP_FOR_BODY(inner)});
        loop = NULL_TREE;
        for (tree part : {construct, inner})
            for (tree clause : clauses_of(part))
                if (OMP_CLAUSE_CODE(clause) <= OMP_CLAUSE_LINEAR)
                    assigned.erase(root_variable(OMP_CLAUSE_DECL(clause)));
        for (tree variable : assigned) {
            differing.insert(variable);
            left_by[variable].insert(inner);
        }
    }

    void construct(tree node)
    {
        tree_code code = TREE_CODE(node);
        if (!loop && is_worksharing(node)) {
            share(node);
        } else if (!loop && (code == OMP_PARALLEL || code == OMP_TEAMS)) {
            auto around = std::exchange(privates, std::set<tree>());
            std::set<tree> before = std::exchange(differing, {});
            declare_clauses(node);
            differs(TREE_OPERAND(node, 0));
            privates = around;
            differing = before;
        } else if (code == OMP_CRITICAL || code >= OMP_ATOMIC) {
            tree around = std::exchange(exclusive, node);
            parts(node);
            exclusive = around;
        } else if (code < OACC_CACHE) {
            perhaps(TREE_OPERAND(node, 0), !loop && code > OMP_TARGET);
        }
    }

    bool parts(tree node)
    {
        bool any = false;
        for_each_part(node, [&](tree *part) { any |= differs(*part); });
        return any;
    }

    // Follows the effects of a statement or expression, and returns whether its value may differ.
    bool differs(tree node)
    {
        if (!node)
            return false;
        if (is_variable(node))
            return read(node) ||
                   (VAR_P(node) && DECL_HAS_VALUE_EXPR_P(node) && differs(DECL_VALUE_EXPR(node)));
        if (is_construct(node)) {
            construct(node);
            return TREE_CODE(node) >= OMP_ATOMIC && !loop;
        }
        switch (TREE_CODE(node)) {
        case DECL_EXPR:
            if (tree decl = DECL_EXPR_DECL(node); VAR_P(decl) && !is_global_var(decl)) {
                if (privates)
                    privates->insert(decl);
                differing.erase(decl);
                if (DECL_INITIAL(decl))
                    assignment(decl, DECL_INITIAL(decl));
            }
            return false;
        case MODIFY_EXPR:
        case INIT_EXPR:
            return assignment(TREE_OPERAND(node, 0), TREE_OPERAND(node, 1));
        case CALL_EXPR:
            return call(node);
        case AGGR_INIT_EXPR: // a call whose callee is not looked into
            return parts(node) || !loop;
        case TRY_BLOCK:
        case HANDLER:
            perhaps(TREE_OPERAND(node, 0), false);
            return perhaps(TREE_OPERAND(node, 1), false);
        case IF_STMT:
        case COND_EXPR: {
            bool test_differs = differs(TREE_OPERAND(node, 0));
            bool first = perhaps(TREE_OPERAND(node, 1), test_differs);
            return perhaps(TREE_OPERAND(node, 2), test_differs) || first;
        }
        case TRUTH_ANDIF_EXPR:
        case TRUTH_ORIF_EXPR:
        case SWITCH_STMT:
            return perhaps(TREE_OPERAND(node, 1), differs(TREE_OPERAND(node, 0)));
        case FOR_STMT:
            repeatedly(FOR_COND(node), {FOR_BODY(node), FOR_EXPR(node)});
            return false;
        case WHILE_STMT:
        case DO_STMT:
            repeatedly(TREE_OPERAND(node, 0), {TREE_OPERAND(node, 1)});
            return false;
        case COMPOUND_EXPR:
            differs(TREE_OPERAND(node, 0));
            return differs(TREE_OPERAND(node, 1));
        default:
            bool value_differs = parts(node);
            if (tree variable = written_variable(node))
                write(variable, is_variable(TREE_OPERAND(node, 0)), value_differs);
            return value_differs;
        }
    }
};

} // namespace

PerThread find_per_thread(tree function)
{
    return Analysis(function).found;
}

bool is_worksharing(tree construct)
{
    tree binding =
        TREE_CODE(construct) == OMP_LOOP ? find_clause(construct, OMP_CLAUSE_BIND) : nullptr;
    if (binding && OMP_CLAUSE_BIND_KIND(binding) == OMP_CLAUSE_BIND_THREAD)
        return false;
    return contains(vector{OMP_FOR, OMP_DISTRIBUTE, OMP_LOOP}, TREE_CODE(construct));
}

tree innermost_construct(tree construct)
{
    while (!OMP_FOR_INIT(construct))
        any_part(OMP_FOR_BODY(construct), [&](tree node) {
            construct = is_loop_construct(node) ? node : construct;
            return is_loop_construct(node);
        });
    return construct;
}

} // namespace offload
