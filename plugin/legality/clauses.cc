// Holds the reduction clauses against what the analysis found.  A clause changes nothing that is
// computed: the loop's own code says that.
#include "legality/shape.h"

namespace offload {
namespace {

const char *spelling(offload_combiner combiner)
{
    static const char *const symbols[] = {"+",  "*",  "min", "max", "min", "max", "&",   "|", "^",
                                          "&&", "||", "=",   "min", "min", "max", "max", "="};
    return symbols[combiner];
}

// On truth values the logical operators and the bitwise ones agree.
bool agrees(offload_combiner stated, offload_combiner found)
{
    return strcmp(spelling(stated), spelling(found)) == 0 ||
           (stated == OFFLOAD_ALL && found == OFFLOAD_BIT_AND) ||
           (stated == OFFLOAD_BIT_AND && found == OFFLOAD_ALL) ||
           (stated == OFFLOAD_ANY && found == OFFLOAD_BIT_OR) ||
           (stated == OFFLOAD_BIT_OR && found == OFFLOAD_ANY);
}

bool is_named(const ClauseVariable &named, tree decl)
{
    return decl && DECL_P(decl) && source_uid(decl) == named.uid;
}

Diagnostic contradiction(const Nest &nest, const ClauseVariable &named, location_t location,
                         const string &what)
{
    return {location ? location : nest.request.source.location,
            quoted(format("reduction(%s: %s)", spelling(named.combiner), named.name.c_str())) +
                " contradicts the loop, which " + what,
            "correct the clause or remove it; a reduction needs none", Diagnostic::misuse};
}

Diagnostic wrong_operator(const Nest &nest, const ClauseVariable &named, location_t location,
                          offload_combiner found)
{
    return contradiction(nest, named, location,
                         found == OFFLOAD_LAST || found >= OFFLOAD_PAYLOAD
                             ? "overwrites " + quoted(named.name)
                             : "combines " + quoted(named.name) + " with " +
                                   quoted(spelling(found)));
}

MaybeDiagnostic check_scalars(const Nest &nest, const ClauseVariable &named)
{
    for (const Result &result : nest.results) {
        const Carried &variable = result.variable;
        if (variable.role == Role::scanned ||
            !is_named(named, result.promoted ? object_of(result.promoted->access.base)
                                             : variable.phi->node))
            continue;
        // `if (c) found = 1;` is how a logical reduction is often written.
        bool is_flag = variable.combiner == OFFLOAD_LAST &&
                       all_of(variable.assignments(), [&](const auto &assignment) {
                           Value *value = assignment.first->args[assignment.second];
                           return value->op == Op::constant ||
                                  (named.combiner == OFFLOAD_SUM && value->code == PLUS_EXPR) ||
                                  (named.combiner == OFFLOAD_SUM && value->code == MINUS_EXPR);
                       });
        if (!is_flag && !agrees(named.combiner, variable.combiner))
            return wrong_operator(nest, named, variable.chain.back()->location, variable.combiner);
    }
    return {};
}

// The loop works on the array itself, where OpenMP or OpenACC would give each thread a copy that
// starts as the identity.  Only updates come to the same.
MaybeDiagnostic check_in_place(const Nest &nest, const ClauseVariable &named)
{
    for (const Access &access : nest.accesses()) {
        tree base = access.base->op == Op::input ? access.base->node : NULL_TREE;
        if (!is_named(named, object_of(access.base)) &&
            !(base && TREE_CODE(base) == SSA_NAME && is_named(named, SSA_NAME_VAR(base))))
            continue;
        auto update = nest.updates().find(access.value);
        bool is_flag = access.value->op == Op::store && named.combiner >= OFFLOAD_ALL &&
                       as_integer(access.value->args[1]) == (named.combiner == OFFLOAD_ANY);
        if (update != nest.updates().end()
                ? !agrees(named.combiner, update->second.combiner)
                : !is_flag && !belongs_to_update(nest.updates(), access.value))
            return Diagnostic{access.value->location, "this use of " + quoted(named.name) +
                                                          " is not a step of its reduction"};
    }
    return {};
}

MaybeDiagnostic check_array(const Nest &nest, const ClauseVariable &named)
{
    for (const Access &access : nest.accesses()) {
        if (!is_named(named, object_of(access.base)) || !access.writes() ||
            (access.flags & OFFLOAD_UPDATE))
            continue;
        auto update = nest.updates().find(access.value);
        if (update != nest.updates().end() && !agrees(named.combiner, update->second.combiner))
            return wrong_operator(nest, named, access.value->location, update->second.combiner);
        bool is_flag = access.value->op == Op::store && access.value->args[1]->op == Op::constant;
        if (update == nest.updates().end() && !is_flag)
            return Diagnostic{
                access.value->location,
                "this write to " + quoted(named.name) + " is not a step of a reduction",
                "write it as in " + quoted("a[k] += x") + ", and do not use its value"};
    }
    return {};
}

} // namespace

MaybeDiagnostic check_reductions_in_place(const Nest &nest)
{
    if (!nest.request.is_marked() || nest.request.source.directive->origin == Origin::offload)
        return {};
    for (const ClauseVariable &named : nest.request.source.directive->reductions)
        if (MaybeDiagnostic problem = check_in_place(nest, named))
            return problem;
    return {};
}

MaybeDiagnostic check_clauses(const Nest &nest)
{
    if (!nest.request.is_marked() || nest.request.source.directive->origin != Origin::offload)
        return {};
    for (const ClauseVariable &named : nest.request.source.directive->reductions)
        for (auto check : {check_scalars, check_array})
            if (MaybeDiagnostic problem = check(nest, named))
                return problem;
    return {};
}

} // namespace offload
