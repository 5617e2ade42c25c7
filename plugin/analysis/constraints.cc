// Hands isl its matrices directly.  Its parser would take many times as long as the decision.
#include "analysis/constraints.h"

#include <isl/space.h>
#include <isl/val.h>

namespace offload {
namespace {

// Adds a row that is 0, or at least 0.  The sums may pass 64 bits.
isl_mat *add_row(isl_mat *matrix, const Constraint &constraint)
{
    int row = isl_mat_rows(matrix);
    matrix = isl_mat_add_zero_rows(matrix, 1);
    auto add = [&](const Linear &sum, isl_val *(*combine)(isl_val *, isl_val *)) {
        for (auto [variable, factor] : sum) {
            isl_val *total = combine(isl_mat_get_element_val(matrix, row, variable),
                                     isl_val_int_from_si(isl_mat_get_ctx(matrix), factor));
            matrix = isl_mat_set_element_val(matrix, row, variable, total);
        }
    };
    add(constraint.right, isl_val_add);
    add(constraint.left, isl_val_sub);
    add({{0, constraint.relation == LT_EXPR}}, isl_val_sub);
    return matrix;
}

isl_set *solutions_of(const vector<Constraint> &constraints, int variable_count)
{
    static isl_ctx *context = isl_ctx_alloc();
    isl_mat *equalities = isl_mat_alloc(context, 0, variable_count + 1);
    isl_mat *inequalities = isl_mat_alloc(context, 0, variable_count + 1);
    for (const Constraint &constraint : constraints) {
        isl_mat *&matrix = constraint.relation == EQ_EXPR ? equalities : inequalities;
        matrix = add_row(matrix, constraint);
    }
    return isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(context, 0, variable_count), equalities, inequalities, isl_dim_cst,
        isl_dim_set, isl_dim_param, isl_dim_div));
}

} // namespace

bool Constraints::has_no_solution() const
{
    static std::map<std::pair<decltype(all), decltype(alternatives)>, bool> answers; // most recur
    auto [answer, is_new] = answers.insert({{all, alternatives}, false});
    if (!is_new)
        return answer->second;
    isl_set *set = solutions_of(all, variable_count);
    for (const auto &[one, other] : alternatives)
        set = isl_set_intersect(set, isl_set_union(solutions_of({one}, variable_count),
                                                   solutions_of({other}, variable_count)));
    answer->second = isl_set_is_empty(set) == isl_bool_true;
    isl_set_free(set);
    return answer->second;
}

} // namespace offload
