// Gives each iteration its own copy of the arrays and structs that it uses as scratch space.
// Unless a clause asks for that, it must be proved to change nothing.
#include "ir/control.h"
#include "ir/graph.h"
#include "legality/coverage.h"
#include "legality/shape.h"
#include "transform/last_writes.h"
#include "transform/pointer_scratch.h"
#include "transform/promote_scalars.h"
#include "transform/stamps.h"
#include "transform/transform.h"

namespace offload {
namespace {

tree variable_of(const Value *address)
{
    tree object = object_of(address);
    return object && DECL_P(object) ? object : NULL_TREE;
}

Value *make_local(Nest &nest, Value *object)
{
    if (variable_array_at(object))
        return make_variable_local(nest, size_of_variable_array(nest, object));
    Value *local = make_variable_local(nest, object_size(object));
    local->align = std::max(DECL_ALIGN_UNIT(object_of(object)), 8U);
    return local;
}

// What becomes of the original.
enum class Ending { unchanged, last_iteration, last_writes };

void give_copies(Nest &nest, const Usage &usage, const Poly &bytes, Ending ending,
                 bool needs_contents, const vector<const Access *> &doubtful_reads = {})
{
    tree element = ending == Ending::last_writes ? tracked_element(usage, object_size(usage.object))
                                                 : NULL_TREE;
    Value *local = make_local(nest, usage.object);
    local->name = name_of_pointer(usage.object);
    local->is_private_copy = true;
    Access whole = describe_access(nest.evolution(), nest.stand_in(nest.request.source.location),
                                   usage.object, bytes, OFFLOAD_READ);
    nest.function.replace_uses(usage.object, local);
    nest.privates.push_back({local, whole, ending == Ending::last_iteration,
                             needs_contents || ending == Ending::last_iteration, needs_contents});
    if (tree variable = variable_of(usage.object))
        nest.privates.back().align = DECL_ALIGN_UNIT(variable);
    if (element)
        keep_last_writes(nest, usage, local, usage.object, element);
    if (!doubtful_reads.empty())
        add_stamps(nest, usage, local, doubtful_reads);
}

// Whether iterations write the same parts, and a copy for each would be of use.
bool looks_like_scratch(Nest &nest, const Usage &usage)
{
    bool is_read = !usage.takers.empty() ||
                   any_of(usage.accesses, [](const Access *access) { return access->reads(); });
    return !usage.escapes && any_of(usage.accesses, [&](const Access *write) {
        return write->writes() && !prove_apart(nest.evolution(), nest.loop(), *write, *write) &&
               (is_read || (!nest.evolution().is_from_data(write->offset) &&
                            may_leave_last_value(nest, *write)));
    });
}

bool add_proof(Conditions &conditions, const std::optional<Conditions> &proof)
{
    conditions.add(proof.value_or(Conditions()));
    return proof.has_value();
}

bool is_never_written(const Usage &usage, const Access &read)
{
    return usage.takers.empty() && !any_of(usage.accesses, [&](const Access *write) {
               return write->writes() && may_overlap(*write, read);
           });
}

// That no iteration reads what another has written, apart from the reads that stay in doubt.
bool prove_reads_own(const Usage &usage, Coverage &coverage, Conditions &conditions,
                     vector<const Access *> &doubtful)
{
    for (const Access *read : usage.accesses)
        if (read->reads() && !is_never_written(usage, *read) &&
            !add_proof(conditions, coverage.prove_written(*read)))
            doubtful.push_back(read);
    return all_of(usage.takers, [&](const Value *taker) {
        return add_proof(conditions, coverage.prove_all_written(taker));
    });
}

// That the last iteration writes every byte that any does.
bool prove_written_alike(const Usage &usage, Coverage &coverage, Conditions &conditions)
{
    Conditions more;
    bool holds = usage.takers.empty()
                     ? all_of(usage.accesses,
                              [&](const Access *write) {
                                  return !write->writes() ||
                                         add_proof(more, coverage.prove_always_written(write));
                              })
                     : add_proof(more, coverage.prove_always_written(nullptr));
    if (holds)
        conditions.add(more);
    return holds;
}

// Whether all iterations touch the same parts in the same order.  If one reads what another has
// left, the first then reads what nothing has written.
bool is_used_alike(const Nest &nest, const Usage &usage)
{
    ControlDependence control(nest.function);
    std::set<const Value *> seen;
    std::set<const Block *> reached = {nest.loop()->test};
    std::function<bool(Value *)> is_same;
    std::function<bool(const Block *)> runs_alike = [&](const Block *block) {
        return all_of(control.deciders(block), [&](const Block *branch) {
            return !reached.insert(branch).second || (is_same(branch->test) && runs_alike(branch));
        });
    };
    is_same = [&](Value *value) {
        if (!nest.loop()->contains(value) || !seen.insert(value).second)
            return true;
        if (value->op == Op::load)
            return nest.evolution().fixed_load(value).has_value();
        if (value->op == Op::phi && (value->block == nest.loop()->header ||
                                     !all_of(value->block->predecessors, runs_alike)))
            return false;
        return value->op < Op::load && all_of(value->args, is_same);
    };
    return usage.takers.empty() && !usage.escapes &&
           all_of(usage.accesses, [&](const Access *access) {
               return access->width.as_constant() && is_same(access->address) &&
                      runs_alike(access->block());
           });
}

MaybeDiagnostic privatize(Nest &nest, Value *object)
{
    tree variable = variable_of(object);
    if (!variable && !variable_array_at(object))
        return {};
    Usage usage(nest, object);
    Poly bytes = variable ? object_size(object) : size_of_variable_array(nest, object);
    bool fits = !variable || (object_size(object) && object_size(object) <= largest_private(nest));
    if (nest.request.is_private_by_clause(variable)) {
        if (!fits)
            return Diagnostic{nest.request.source.location,
                              "each iteration needs its own " + quoted(object->name) +
                                  ", whose size is unknown or over 64 MiB"};
        give_copies(nest, usage, bytes, Ending::unchanged, true);
        return {};
    }
    if (fits && nest.request.starts_unset(variable) && is_used_alike(nest, usage)) {
        give_copies(nest, usage, bytes, Ending::unchanged, false);
        return {};
    }
    Coverage coverage(nest.evolution(), nest.loop(), usage.accesses, bytes, !usage.takers.empty());
    Conditions conditions;
    vector<const Access *> doubtful;
    if (!fits || !looks_like_scratch(nest, usage) ||
        !prove_reads_own(usage, coverage, conditions, doubtful) ||
        (!doubtful.empty() &&
         !(nest.request.may_speculate() &&
           stamped_unit(usage, doubtful,
                        variable ? object_size(object) : int64_t(OFFLOAD_LARGEST_VLA)))))
        return {};
    // If the conditions fail in a later run, the loop as written reads what this run left.
    bool is_needed = usage.is_read_elsewhere() || ((!conditions.empty() || !doubtful.empty()) &&
                                                   loop_depth(nest.request.host_loop) > 1);
    bool holds_pointers = !variable && any_of(usage.accesses, [](const Access *access) {
        return access->value->moves_pointers || is_pointer(access->value->type);
    });
    bool needs_contents =
        coverage.relies_on_contents || any_of(usage.accesses, [&](const Access *read) {
            return read->reads() && is_never_written(usage, *read);
        });
    if (!is_needed)
        give_copies(nest, usage, bytes, Ending::unchanged, needs_contents, doubtful);
    else if (!holds_pointers && prove_written_alike(usage, coverage, conditions))
        give_copies(nest, usage, bytes, Ending::last_iteration, needs_contents, doubtful);
    else if (tracked_element(usage, object_size(usage.object)))
        give_copies(nest, usage, bytes, Ending::last_writes, needs_contents, doubtful);
    else
        return {};
    nest.required.add(conditions);
    return {};
}

} // namespace

MaybeDiagnostic privatize_arrays(Nest &nest)
{
    // Scalars that stand alone go first.  They may be counters, or sums beside a scratch array.
    if (MaybeDiagnostic problem = promote_some_scalars(nest, [&](const Access &store) {
            tree variable = variable_of(store.base);
            if (!variable || nest.request.is_private_by_clause(variable))
                return false;
            Usage usage(nest, store.base);
            return usage.takers.empty() && !usage.has_neighbours(store);
        }))
        return problem;
    vector<Value *> objects;
    for (Value *value : nest.function.values())
        for (Value *arg : value->args)
            if (arg->op == Op::input && !contains(objects, arg))
                objects.push_back(arg);
    for (Value *object : objects) {
        MaybeDiagnostic problem;
        nest.rewrite([&] {
            size_t known = nest.privates.size();
            problem = privatize(nest, object);
            return !problem && nest.privates.size() > known;
        });
        if (problem)
            return problem;
    }
    privatize_pointer_scratch(nest);
    return check_repeats(nest);
}

} // namespace offload
