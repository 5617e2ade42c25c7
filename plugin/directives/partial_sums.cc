//     double part = 0;
//     #pragma omp for
//     for (...) part += ...;
//     #pragma omp critical
//     total += part;
//
// If the first thread takes all the iterations, the others add zero.
#include "directives/partial_sums.h"

#include "directives/per_thread.h"
#include "directives/trees.h"
#include "front/directive.h"

namespace offload {
namespace {

tree without_conversions(tree value)
{
    while (CONVERT_EXPR_P(value) || TREE_CODE(value) == FLOAT_EXPR ||
           TREE_CODE(value) == NON_LVALUE_EXPR || TREE_CODE(value) == SAVE_EXPR)
        value = TREE_OPERAND(value, 0);
    return value;
}

// The variable of which the reference is a part, with no pointer on the way.
tree variable_of(tree reference)
{
    while (TREE_CODE(reference) == ARRAY_REF || TREE_CODE(reference) == COMPONENT_REF)
        reference = TREE_OPERAND(reference, 0);
    return VAR_P(reference) ? reference : NULL_TREE;
}

class PartialSums {
public:
    explicit PartialSums(tree code) : code(code)
    {
        for (tree clause : is_construct(code) ? clauses_of(code) : vector<tree>())
            if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE)
                own.insert(OMP_CLAUSE_DECL(clause));
        any_part(code, [&](tree node) {
            if (TREE_CODE(node) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(node)) &&
                !is_global_var(DECL_EXPR_DECL(node)))
                own.insert(DECL_EXPR_DECL(node));
            return false;
        });
    }

    bool does_nothing(tree node) const
    {
        if (TREE_CODE(node) == OMP_ATOMIC)
            return adds_zero(TREE_OPERAND(node, 1), [&](tree old) {
                return TREE_CODE(old) == INDIRECT_REF
                           ? TREE_OPERAND(old, 0) == TREE_OPERAND(node, 0)
                           : TREE_CODE(TREE_OPERAND(node, 0)) == ADDR_EXPR &&
                                 TREE_OPERAND(TREE_OPERAND(node, 0), 0) == old;
            });
        return TREE_CODE(node) == OMP_CRITICAL &&
               !any_part(OMP_CRITICAL_BODY(node), [&](tree part) {
                   if (TREE_CODE(part) == CALL_EXPR)
                       return !is_marker(get_callee_fndecl(part));
                   if (is_construct(part) || TREE_CODE(part) == ASM_EXPR ||
                       TREE_THIS_VOLATILE(part))
                       return true;
                   if (TREE_CODE(part) != MODIFY_EXPR && TREE_CODE(part) != INIT_EXPR &&
                       !written_variable(part))
                       return false;
                   tree target = TREE_OPERAND(part, 0);
                   return !own.count(variable_of(target)) &&
                          !(TREE_CODE(part) == MODIFY_EXPR &&
                            adds_zero(TREE_OPERAND(part, 1),
                                      [&](tree old) { return operand_equal_p(old, target, 0); }));
               });
    }

private:
    tree code;
    std::set<tree> own; // to each thread

    bool adds_zero(tree value, const std::function<bool(tree)> &is_old) const
    {
        value = without_conversions(value);
        if (TREE_CODE(value) != PLUS_EXPR && TREE_CODE(value) != MINUS_EXPR)
            return false;
        for (int k = 0; k <= (TREE_CODE(value) == PLUS_EXPR); k++) {
            tree part = variable_of(without_conversions(TREE_OPERAND(value, 1 - k)));
            if (is_old(without_conversions(TREE_OPERAND(value, k))) && own.count(part) &&
                stays_zero(code, part))
                return true;
        }
        return false;
    }

    static bool is_zero(tree value, tree variable)
    {
        value = without_conversions(value);
        if (TREE_CODE(value) == PLUS_EXPR || TREE_CODE(value) == MINUS_EXPR)
            return is_zero(TREE_OPERAND(value, 0), variable) &&
                   is_zero(TREE_OPERAND(value, 1), variable);
        if (TREE_CODE(value) == MODIFY_EXPR) // a = b = 0
            return is_zero(TREE_OPERAND(value, 1), variable);
        return initializer_zerop(value) || variable_of(value) == variable;
    }

    // Whether the value is the target, plus terms that do not depend on the variable.
    static bool extends(tree value, tree target, tree variable)
    {
        value = without_conversions(value);
        if (TREE_CODE(value) != PLUS_EXPR && TREE_CODE(value) != MINUS_EXPR)
            return operand_equal_p(value, target, OEP_MATCH_SIDE_EFFECTS);
        int own = TREE_CODE(value) == PLUS_EXPR && mentions(TREE_OPERAND(value, 1), variable);
        return !mentions(TREE_OPERAND(value, 1 - own), variable) &&
               extends(TREE_OPERAND(value, own), target, variable);
    }

    // Otherwise the total would show how the iterations were divided.
    static bool is_only_added_to(tree node, tree variable)
    {
        if (written_variable(node) == variable) {
            for (tree part = TREE_OPERAND(node, 0); handled_component_p(part);
                 part = TREE_OPERAND(part, 0))
                if (mentions(TREE_OPERAND(part, 1), variable))
                    return false;
            return TREE_CODE(node) != INIT_EXPR &&
                   (TREE_CODE(node) != MODIFY_EXPR ||
                    extends(TREE_OPERAND(node, 1), TREE_OPERAND(node, 0), variable));
        }
        bool is_sum = node != variable;
        for_each_part(node,
                      [&](tree *part) { is_sum = is_sum && is_only_added_to(*part, variable); });
        return is_sum;
    }

    // In the code that every thread runs.
    static bool stays_zero(tree node, tree variable)
    {
        if (is_worksharing(node))
            return is_only_added_to(node, variable);
        if (TREE_CODE(node) == DECL_EXPR && DECL_EXPR_DECL(node) == variable)
            return !DECL_INITIAL(variable) || initializer_zerop(DECL_INITIAL(variable));
        if (TREE_CODE(node) == CALL_EXPR && callee_name(node) == "memset" &&
            integer_zerop(CALL_EXPR_ARG(node, 1)))
            return true;
        if (TREE_CODE(node) == ADDR_EXPR && root_variable(node) == variable)
            return false;
        if (written_variable(node) == variable &&
            !((TREE_CODE(node) == MODIFY_EXPR || TREE_CODE(node) == INIT_EXPR) &&
              is_zero(TREE_OPERAND(node, 1), variable)))
            return false;
        bool stays = true;
        for_each_part(node, [&](tree *part) { stays = stays && stays_zero(*part, variable); });
        return stays;
    }
};

} // namespace

bool only_adds_partial_sums(tree construct, tree code)
{
    return PartialSums(code).does_nothing(construct);
}

} // namespace offload
