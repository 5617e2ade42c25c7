// Gives each iteration its own copy of the arrays and structs that it uses as scratch space.
// Unless a clause asks for that, it must be proved to change nothing.
#include "ir/graph.h"
#include "ir/inserter.h"
#include "legality/coverage.h"
#include "legality/shape.h"
#include "transform/pointer_scratch.h"
#include "transform/promote_scalars.h"
#include "transform/stamps.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum { MOST_TRACKED = 64 }; // elements: the bits of one mask

tree variable_of(const Value *address)
{
    tree object = object_of(address);
    return object && DECL_P(object) ? object : NULL_TREE;
}

// The type of the elements in which the loop's writes can be tracked, or null if they cannot.
tree tracked_element(const Usage &usage)
{
    int64_t size = object_size(usage.object), unit = std::gcd<int64_t>(size, sizeof(uint64_t));
    for (const Access *access : usage.accesses) {
        if (!access->writes())
            continue;
        if (!(access->width.as_constant() > 0) || (access->flags & OFFLOAD_UPDATE))
            return NULL_TREE;
        unit = std::gcd(unit, std::gcd(access->offset.content(), access->width.content()));
    }
    if (!usage.takers.empty() || !size || size > unit * MOST_TRACKED)
        return NULL_TREE;
    tree declared = strip_array_types(TREE_TYPE(object_of(usage.object)));
    return is_real(declared) && int_size_in_bytes(declared) == unit
               ? scalar_type(declared)
               : scalar_type(build_nonstandard_integer_type(unit * BITS_PER_UNIT, 1));
}

// Makes each element of the original a conditional last value:
//
//     written = 0;
//     ...  copy[k] = e;  written |= 1 << k;  ...
//     original[0] = written & 1 ? copy[0] : original[0];  and so on
void keep_last_writes(Nest &nest, const Usage &usage, Value *copy, tree element)
{
    Function &function = nest.function;
    int64_t unit = int_size_in_bytes(element);
    Value *written = function.make(Op::local, ptr_type_node);
    written->size = sizeof(uint64_t);
    Inserter start(function, nest.loop()->header, nest.request.source.location),
        end(function, nest.loop()->latch, nest.request.source.location);
    start.store(written, start.size(0));
    for (const Access *access : usage.accesses) {
        if (!access->writes())
            continue;
        Inserter at(function, access->value);
        Value *address = access->address == usage.object ? copy : access->address;
        Value *bytes =
            at.binary(MINUS_EXPR, at.convert(address, size_type()), at.convert(copy, size_type()));
        uint64_t bits = UINT64_MAX >> (MOST_TRACKED - *access->width.as_constant() / unit);
        Value *mask = at.binary(LSHIFT_EXPR, at.size((int64_t)bits),
                                at.binary(EXACT_DIV_EXPR, bytes, at.size(unit)));
        at.store(written, at.binary(BIT_IOR_EXPR, at.load(written, size_type()), mask));
    }
    for (int64_t k = 0; k < copy->size / unit; k++) {
        Value *bit = end.binary(BIT_AND_EXPR, end.load(written, size_type()),
                                end.size((int64_t)(uint64_t(1) << k)));
        Value *original = end.offset(usage.object, k * unit);
        end.store(original, end.add(Op::select, element,
                                    {end.compare(NE_EXPR, bit, end.size(0)),
                                     end.load(end.offset(copy, k * unit), element),
                                     end.load(original, element)}));
    }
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
    tree element = ending == Ending::last_writes ? tracked_element(usage) : NULL_TREE;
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
        keep_last_writes(nest, usage, local, element);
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
            return Diagnostic{nest.request.source.location, "each iteration needs its own " +
                                                                quoted(object->name) +
                                                                ", whose size is unknown or over 64 MiB"};
        give_copies(nest, usage, bytes, Ending::unchanged, true);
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
    else if (tracked_element(usage))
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
