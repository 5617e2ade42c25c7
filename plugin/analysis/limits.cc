// Refuses what is too large, before the work on it starts.
#include "analysis/limits.h"

#include "ir/alias.h"
#include "ir/joins.h"
#include "ir/simplify.h"

namespace offload {
namespace {

enum { DEEPEST_NEST = 16, MOST_OPERATIONS = 20000, MOST_ACCESSES = 1000 };

// Simplifying is not linear either.  It seldom shrinks a function by more than this factor.
enum { MOST_SHRINKING = 4 };

MaybeDiagnostic check_size(const Function &function, size_t slack, const string &subject,
                           location_t location)
{
    auto excess = [&](const char *verb, int limit, const char *things) {
        return Diagnostic{location,
                          format("%s %s more than %d %s", subject.c_str(), verb, limit, things),
                          "that limit includes the callees in this file; split the loop, or move a "
                          "part of it into a function in another file"};
    };
    if (any_of(function.loops, [](const Loop *loop) { return loop->depth >= DEEPEST_NEST; }))
        return excess("nests", DEEPEST_NEST, "loops");
    vector<Value *> values = function.values();
    if (values.size() > slack * MOST_OPERATIONS)
        return excess("has", MOST_OPERATIONS, "operations");
    erase_if(values, [](Value *value) {
        return (value->op != Op::load && value->op != Op::store) ||
               place_of(value->args[0]).base->op == Op::local;
    });
    if (values.size() > slack * MOST_ACCESSES)
        return excess("has", MOST_ACCESSES, "loads and stores");
    return {};
}

} // namespace

MaybeDiagnostic simplify_within_limits(Function &function, const string &subject,
                                       location_t location)
{
    if (MaybeDiagnostic problem = check_size(function, MOST_SHRINKING, subject, location))
        return problem;
    if (MERGES_JOINS)
        separate_joins(function);
    simplify(function);
    return check_size(function, 1, subject, location);
}

MaybeDiagnostic check_kernel_args(const Nest &nest)
{
    std::set<const Value *> passed;
    std::set<int> loaded;
    for (Value *value : nest.function.values()) {
        std::copy_if(value->args.begin(), value->args.end(), inserter(passed, passed.end()),
                     [](Value *arg) { return arg->op == Op::input; });
        if (value->op == Op::load && !is_real(value->type))
            if (auto atom = nest.evolution().fixed_load(value))
                loaded.insert(*atom);
    }
    size_t needed = passed.size() + loaded.size() + 2 * nest.counters.size() + nest.result_words +
                    4 * nest.function.loops.size();
    if (needed + MAX_OPTIONAL_ARGS > OFFLOAD_MAX_KERNEL_ARGS)
        return Diagnostic{nest.request.source.location,
                          format("the loop uses more than %d outside variables",
                                 OFFLOAD_MAX_KERNEL_ARGS - MAX_OPTIONAL_ARGS),
                          "gather them in arrays, or split the loop"};
    return {};
}

} // namespace offload
