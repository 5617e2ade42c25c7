// Systems of linear constraints on integers, which isl decides.
#ifndef OFFLOAD_CONSTRAINTS_H
#define OFFLOAD_CONSTRAINTS_H

#include "support/support.h"

namespace offload {

// A sum of factors times variables, by their numbers.  Variable 0 is the constant 1.
using Linear = vector<std::pair<int, int64_t>>;

struct Constraint {
    Linear left;
    tree_code relation; // EQ_EXPR, LE_EXPR or LT_EXPR
    Linear right;

    bool operator<(const Constraint &other) const
    {
        return std::tie(left, relation, right) < std::tie(other.left, other.relation, other.right);
    }
};

struct Constraints {
    int variable_count = 0;
    vector<Constraint> all;                                 // each of these holds
    vector<std::pair<Constraint, Constraint>> alternatives; // and one of each pair

    bool has_no_solution() const;
};

} // namespace offload

#endif
