// Follows such values through a nest whose scratch space has been made private.
#include "analysis/thread_use.h"

#include "ir/sources.h"

namespace offload {

static bool is_per_thread(const Value *value, const std::set<unsigned> &per_thread)
{
    tree variable = value->op != Op::input || !value->node ? NULL_TREE
                    : TREE_CODE(value->node) == SSA_NAME   ? SSA_NAME_VAR(value->node)
                                                           : object_of(value);
    // The syntax tree does not show the thread-local storage that a callee uses.
    return variable && DECL_P(variable) &&
           (per_thread.count(source_uid(variable)) ||
            (VAR_P(variable) && DECL_THREAD_LOCAL_P(variable)));
}

static bool is_per_thread(const ScalarEvolution &evolution, const Poly &poly,
                          const std::set<unsigned> &per_thread)
{
    return any_of(poly.atoms(), [&](int number) {
        const Atom &atom = evolution.atom(number);
        return is_per_thread(evolution, atom.a, per_thread) ||
               is_per_thread(evolution, atom.b, per_thread) ||
               (atom.value &&
                any_of(sources_in_iteration(atom.value, atom.value),
                       [&](const Value *source) { return is_per_thread(source, per_thread); }));
    });
}

// Each thread would scan only its own iterations.
static bool is_per_thread(const Nest &nest, const Scan &scan, const vector<Value *> &reached,
                          const std::set<unsigned> &per_thread)
{
    Value *start = nest.loop()->initial(scan.phi);
    return contains(reached, start) ||
           (scan.phi->node && per_thread.count(source_uid(scan.phi->node))) ||
           any_of(nest.promoted_scalars, [&](const PromotedScalar &promoted) {
               return promoted.before == start &&
                      any_of(sources(promoted.access.address), [&](const Value *source) {
                          return is_per_thread(source, per_thread);
                      });
           });
}

ThreadUse find_thread_use(const Nest &nest, const std::set<unsigned> &per_thread)
{
    vector<Value *> roots, ends;
    for (Value *value : nest.function.values())
        for (Value *arg : value->args)
            if (is_per_thread(arg, per_thread))
                roots.push_back(arg);
    // The address of a window cancels out of the offsets in its copy.
    ThreadUse use = ThreadUse::none;
    for (const Access &access : nest.accesses())
        if (access.is_local() && access.value->op == Op::load &&
            !is_per_thread(nest.evolution(), access.offset, per_thread))
            ends.push_back(access.value);
    for (const PromotedScalar &promoted : nest.promoted_scalars)
        if (any_of(sources(promoted.access.address),
                   [&](const Value *source) { return is_per_thread(source, per_thread); }))
            use = ThreadUse::accumulates;
    for (const PrivateCopy &copy : nest.privates)
        if (copy.is_read_as_found && is_per_thread(copy.original.base, per_thread))
            return ThreadUse::observes;

    for (const Result &result : nest.results)
        ends.push_back(result.variable.phi);
    for (const auto &[store, update] : nest.updates())
        ends.push_back(update.load);
    vector<Value *> reached = dependents(find_users(nest.function), roots, ends);
    erase_if(reached, [&](Value *value) { return contains(ends, value); });
    for (const Access &access : nest.accesses())
        if (access.writes() && !access.is_local() && contains(reached, access.address))
            use = ThreadUse::accumulates;
    for (const Result &result : nest.results)
        if (contains(reached, nest.loop()->initial(result.variable.phi)))
            use = ThreadUse::accumulates;
    if (any_of(nest.scans,
               [&](const Scan &scan) { return is_per_thread(nest, scan, reached, per_thread); }))
        return ThreadUse::observes;
    bool is_observed = any_of(reached,
                              [&](Value *value) {
                                  return value->op == Op::store
                                             ? contains(reached, value->args[1])
                                             : value->op >= Op::load && value->op != Op::fill;
                              }) ||
                       any_of(nest.function.blocks,
                              [&](Block *block) {
                                  return !is_veto_test(block) && contains(reached, block->test);
                              }) ||
                       any_of(nest.results, [&](const Result &result) {
                           return any_of(result.variable.chain, [&](Value *step) {
                               return step != result.variable.phi && contains(reached, step);
                           });
                       });
    return is_observed ? ThreadUse::observes : use;
}

} // namespace offload
