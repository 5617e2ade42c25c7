// Gives one thread the private variables that a construct's clauses ask for.
#ifndef OFFLOAD_SHARING_H
#define OFFLOAD_SHARING_H

#include "directives/trees.h"

namespace offload {

// What one construct does with a variable from outside it.
struct Sharing {
    enum Kind {
        unset,           // private
        copied,          // firstprivate, whether or not a clause says so
        reduced,         // a scalar: the copy starts as the identity, and is merged at the end
        reduced_in_place // an array or a section: the loop must be shown only to update it
    } kind;
    tree variable;
    tree_code operation = ERROR_MARK;
};

// `mapped` are the variables in the clauses of OpenACC's data constructs around it.  Fails at a
// clause that only GCC's runtime can honour.  One thread needs no copy of a lastprivate variable.
Expected<vector<Sharing>> find_sharing(tree construct, const std::set<tree> &mapped);

// The variables that keep their last value after a construct, or one that is combined with it.
std::set<tree> find_last_values(tree construct);

// The variables that the construct's data clauses name as a whole.
std::set<tree> find_mapped(tree construct);

tree reduction_identity(tree_code operation, tree type);
tree reduction_step(tree_code operation, tree total, tree part);
offload_combiner combiner_for(tree_code operation);

} // namespace offload

#endif
