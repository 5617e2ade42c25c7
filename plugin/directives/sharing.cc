// Reads the data-sharing clauses of OpenMP and OpenACC, and applies their implicit rules.
#include "directives/sharing.h"

#include "directives/cxx.h"
#include "gomp-constants.h"
#include "omp-low.h"

namespace offload {
namespace {

bool is_combined(tree construct)
{
    switch (TREE_CODE(construct)) {
    case OMP_TARGET:
        return OMP_TARGET_COMBINED(construct);
    case OMP_TEAMS:
        return OMP_TEAMS_COMBINED(construct);
    case OMP_PARALLEL:
        return OMP_PARALLEL_COMBINED(construct);
    default:
        return is_loop_construct(construct) && !OMP_FOR_INIT(construct);
    }
}

tree first_construct_in(tree construct)
{
    tree found = NULL_TREE;
    any_part(TREE_OPERAND(construct, 0), [&](tree node) {
        found = is_construct(node) ? node : NULL_TREE;
        return found;
    });
    return found;
}

// For a member in a clause, or for what a lambda captures.
bool is_alias(tree decl)
{
    return VAR_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) && name_of(decl) != "this";
}

bool is_scalar(tree variable)
{
    return !AGGREGATE_TYPE_P(object_type(variable));
}

// Whether a variable that no clause names is firstprivate.
bool is_copied_by_default(tree construct, tree variable)
{
    if (TREE_CODE(construct) != OMP_TARGET)
        return is_scalar(variable);
    int category = POINTER_TYPE_P(TREE_TYPE(variable)) ? OMP_CLAUSE_DEFAULTMAP_CATEGORY_POINTER
                   : is_scalar(variable)               ? OMP_CLAUSE_DEFAULTMAP_CATEGORY_SCALAR
                                                       : OMP_CLAUSE_DEFAULTMAP_CATEGORY_AGGREGATE;
    for (tree clause : clauses_of(construct)) {
        if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_DEFAULTMAP)
            continue;
        int named = OMP_CLAUSE_DEFAULTMAP_CATEGORY(clause),
            rule = OMP_CLAUSE_DEFAULTMAP_BEHAVIOR(clause);
        if ((named == category || named < OMP_CLAUSE_DEFAULTMAP_CATEGORY_SCALAR) &&
            rule != OMP_CLAUSE_DEFAULTMAP_DEFAULT && rule != OMP_CLAUSE_DEFAULTMAP_NONE)
            return rule == OMP_CLAUSE_DEFAULTMAP_FIRSTPRIVATE;
    }
    return is_scalar(variable);
}

bool is_declared_for_device(tree variable)
{
    return any_of(
        vector{"omp declare target", "omp declare target link", "oacc declare target"},
        [&](const char *name) { return lookup_attribute(name, DECL_ATTRIBUTES(variable)); });
}

// Those that nothing can change meanwhile need no copy.
void add_implicit_copies(tree construct, std::set<tree> settled, vector<Sharing> &sharing)
{
    vector<tree> candidates;
    any_part(construct, [&](tree node) {
        if (TREE_CODE(node) == BIND_EXPR)
            for (tree decl = BIND_EXPR_VARS(node); decl; decl = DECL_CHAIN(decl))
                settled.insert(decl);
        for (tree clause : is_construct(node) ? clauses_of(node) : vector<tree>())
            if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && TREE_CODE(node) == OACC_LOOP)
                settled.insert(OMP_CLAUSE_DECL(clause));
            else if (OMP_CLAUSE_CODE(clause) <= OMP_CLAUSE_LINEAR)
                candidates.push_back(root_variable(OMP_CLAUSE_DECL(clause)));
        if (is_variable(node) &&
            (TREE_ADDRESSABLE(node) || is_global_var(node) || !is_scalar(node)))
            candidates.push_back(node);
        candidates.push_back(written_variable(node));
        return false;
    });
    for (tree variable : candidates)
        if (variable && settled.insert(variable).second &&
            (!DECL_ARTIFICIAL(variable) || is_alias(variable)) && !TREE_READONLY(variable) &&
            !TYPE_ATOMIC(TREE_TYPE(variable)) && !is_declared_for_device(variable) &&
            is_copied_by_default(construct, variable))
            sharing.push_back({Sharing::copied, variable});
}

bool needs_runtime(tree construct, tree clause)
{
    switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_REDUCTION:
        return OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) || OMP_CLAUSE_REDUCTION_TASK(clause) ||
               OMP_CLAUSE_REDUCTION_INSCAN(clause) || !root_variable(OMP_CLAUSE_DECL(clause));
    case OMP_CLAUSE_IN_REDUCTION:
    case OMP_CLAUSE_COPYIN:
    case OMP_CLAUSE_ALLOCATE:
    case OMP_CLAUSE_ORDERED:
        return true;
    case OMP_CLAUSE_FILTER:
        return TREE_CODE(construct) == OMP_MASKED && !integer_zerop(OMP_CLAUSE_FILTER_EXPR(clause));
    default:
        return calls_special_members(clause);
    }
}

} // namespace

std::set<tree> find_last_values(tree construct)
{
    // GCC wraps such a target in a task, which has its own copy of the counters.
    bool is_deferred =
        TREE_CODE(construct) == OMP_TARGET && find_clause(construct, OMP_CLAUSE_NOWAIT);
    std::set<tree> found;
    for (; construct;
         construct = is_combined(construct) ? first_construct_in(construct) : NULL_TREE) {
        for (tree clause : clauses_of(construct))
            if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE ||
                OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR)
                found.insert(OMP_CLAUSE_DECL(clause));
        tree_code code = TREE_CODE(construct);
        tree starts = !is_deferred && (code == OMP_SIMD || code == OMP_LOOP)
                          ? OMP_FOR_INIT(construct)
                          : NULL_TREE;
        for (int k = 0; starts && k < TREE_VEC_LENGTH(starts); k++)
            if (tree counter = TREE_OPERAND(TREE_VEC_ELT(starts, k), 0);
                !any_part(OMP_FOR_PRE_BODY(construct),
                          [&](tree node) {
                              return TREE_CODE(node) == DECL_EXPR &&
                                     DECL_EXPR_DECL(node) == counter;
                          }) &&
                !any_of(clauses_of(construct), [&](tree clause) {
                    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE &&
                           OMP_CLAUSE_DECL(clause) == counter;
                }))
                found.insert(counter);
    }
    return found;
}

std::set<tree> find_mapped(tree construct)
{
    std::set<tree> found;
    for (tree clause : clauses_of(construct))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_HAS_DEVICE_ADDR ||
            (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP &&
             OMP_CLAUSE_MAP_KIND(clause) != GOMP_MAP_FIRSTPRIVATE_POINTER))
            found.insert(OMP_CLAUSE_DECL(clause));
    return found;
}

Expected<vector<Sharing>> find_sharing(tree construct, const std::set<tree> &mapped)
{
    vector<Sharing> sharing;
    std::set<tree> last = find_last_values(construct), settled = find_mapped(construct);
    for (tree clause : clauses_of(construct)) {
        omp_clause_code code = OMP_CLAUSE_CODE(clause);
        if (needs_runtime(construct, clause))
            return Diagnostic{OMP_CLAUSE_LOCATION(clause),
                              format("only GCC's runtime can honour this %s clause",
                                     quoted(omp_clause_code_name[code]).c_str())};
        tree decl = code <= OMP_CLAUSE_REDUCTION ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
        if (!decl || last.count(decl) || (DECL_P(decl) && DECL_ARTIFICIAL(decl) && !is_alias(decl)))
            continue;
        if (code == OMP_CLAUSE_REDUCTION)
            sharing.push_back(
                {DECL_P(decl) && is_scalar(decl) ? Sharing::reduced : Sharing::reduced_in_place,
                 root_variable(decl), OMP_CLAUSE_REDUCTION_CODE(clause)});
        else if (code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_FIRSTPRIVATE)
            sharing.push_back(
                {code == OMP_CLAUSE_PRIVATE ? Sharing::unset : Sharing::copied, decl});
    }
    if (contains(vector{OMP_TARGET, OACC_PARALLEL, OACC_SERIAL}, TREE_CODE(construct))) {
        settled.insert(mapped.begin(), mapped.end());
        settled.merge(last);
        for (const Sharing &named : sharing)
            settled.insert(named.variable);
        add_implicit_copies(construct, settled, sharing);
    }
    return sharing;
}

tree reduction_identity(tree_code operation, tree type)
{
    return omp_reduction_init_op(UNKNOWN_LOCATION, operation, type);
}

tree reduction_step(tree_code operation, tree total, tree part)
{
    tree type = TREE_TYPE(part);
    bool adds = operation == PLUS_EXPR || operation == MINUS_EXPR;
    if (operation == TRUTH_ANDIF_EXPR || operation == TRUTH_ORIF_EXPR ||
        (adds && TREE_CODE(type) == BOOLEAN_TYPE))
        return fold_convert(integer_type_node,
                            build2(operation == TRUTH_ANDIF_EXPR ? TRUTH_AND_EXPR : TRUTH_OR_EXPR,
                                   boolean_type_node, truth_of(total), truth_of(part)));
    if (INTEGRAL_TYPE_P(type) && (adds || operation == MULT_EXPR))
        type = unsigned_type_for(type);
    return build2(adds ? PLUS_EXPR : operation, type, fold_convert(type, total),
                  fold_convert(type, part));
}

offload_combiner combiner_for(tree_code operation)
{
    static const std::map<tree_code, offload_combiner> combiners = {
        {MULT_EXPR, OFFLOAD_PRODUCT},    {MIN_EXPR, OFFLOAD_MIN},
        {MAX_EXPR, OFFLOAD_MAX},         {BIT_AND_EXPR, OFFLOAD_BIT_AND},
        {BIT_IOR_EXPR, OFFLOAD_BIT_OR},  {BIT_XOR_EXPR, OFFLOAD_BIT_XOR},
        {TRUTH_ANDIF_EXPR, OFFLOAD_ALL}, {TRUTH_ORIF_EXPR, OFFLOAD_ANY}};
    return combiners.count(operation) ? combiners.at(operation) : OFFLOAD_SUM;
}

} // namespace offload
