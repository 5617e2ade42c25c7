// Reads what the front end for C++ has recorded.
#include "directives/cxx.h"

#include "directives/trees.h"
#include "ir/library.h"
#include "langhooks.h"

namespace offload {

tree object_type(tree variable)
{
    tree type = TREE_TYPE(variable);
    return TREE_CODE(type) == REFERENCE_TYPE ? TREE_TYPE(type) : type;
}

// The clause's type is a list of those functions.
bool calls_special_members(tree clause)
{
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (!lang_GNU_CXX() || !contains(vector{OMP_CLAUSE_PRIVATE, OMP_CLAUSE_FIRSTPRIVATE,
                                            OMP_CLAUSE_LASTPRIVATE, OMP_CLAUSE_LINEAR},
                                     code))
        return false;
    tree type = object_type(OMP_CLAUSE_DECL(clause)), functions = TREE_TYPE(clause);
    for (int k = 0; functions && k < TREE_VEC_LENGTH(functions); k++)
        if (TREE_VEC_ELT(functions, k))
            return true;
    return TREE_ADDRESSABLE(strip_array_types(type)) ||
           (code == OMP_CLAUSE_LINEAR && type != TREE_TYPE(OMP_CLAUSE_DECL(clause))) ||
           (code == OMP_CLAUSE_LASTPRIVATE && OMP_CLAUSE_LASTPRIVATE_STMT(clause));
}

bool is_standard_accessor(tree function)
{
    static const vector<string> names =
        words_of("begin end cbegin cend rbegin rend size empty data front back min max "
                 "operator[] operator* operator-> operator+ operator-");
    if (!function || !DECL_IN_SYSTEM_HEADER(function) || !is_mangled(function))
        return false;
    bool is_standard = false;
    for (tree scope = function; scope; scope = get_containing_scope(scope))
        is_standard |= TREE_CODE(scope) == NAMESPACE_DECL &&
                       (name_of(scope) == "std" || name_of(scope) == "__gnu_cxx");
    string name = IDENTIFIER_POINTER(DECL_NAME(function));
    bool is_member = TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE;
    tree result = TREE_TYPE(TREE_TYPE(function));
    return is_standard && (contains(names, name) || (!is_member && SCALAR_FLOAT_TYPE_P(result) &&
                                                     find_library_function(name)));
}

vector<tree> trailing_variables(tree construct)
{
    vector<tree> found;
    for (int k = 0; lang_GNU_CXX() && k < TREE_VEC_LENGTH(OMP_FOR_INIT(construct)); k++) {
        tree counter = TREE_OPERAND(TREE_VEC_ELT(OMP_FOR_INIT(construct), k), 0);
        any_part(OMP_FOR_BODY(construct), [&](tree call) {
            if (!DECL_ARTIFICIAL(counter) || TREE_CODE(call) != CALL_EXPR ||
                call_expr_nargs(call) != 2)
                return false;
            return any_part(CALL_EXPR_ARG(call, 1), [&](tree distance) {
                if (TREE_CODE(distance) != MINUS_EXPR ||
                    root_variable(TREE_OPERAND(distance, 0)) != counter)
                    return false;
                found.insert(found.end(), {root_variable(CALL_EXPR_ARG(call, 0)),
                                           root_variable(TREE_OPERAND(distance, 1))});
                return true;
            });
        });
    }
    return found;
}

} // namespace offload
