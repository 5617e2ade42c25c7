// What a construct's syntax tree has in C++, and not in C.
#ifndef OFFLOAD_DIRECTIVES_CXX_H
#define OFFLOAD_DIRECTIVES_CXX_H

#include "support/support.h"

namespace offload {

// The type of a variable, or of what it refers to.
tree object_type(tree variable);

// Whether a data-sharing clause calls a constructor, an assignment operator or a destructor.
bool calls_special_members(tree clause);

// Whether it is one of the standard library's, and only computes a value, as `size` does.
bool is_standard_accessor(tree function);

// GCC gives a loop over iterators an integer counter, and starts its body with
//
//     iterator += counter - last;  last = counter;
//
// These are the variables `iterator` and `last` of each loop of the construct.
vector<tree> trailing_variables(tree construct);

} // namespace offload

#endif
