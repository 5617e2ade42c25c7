// Gives each iteration its own copy of the arrays and structs that it uses as scratch space.
#include "ir/graph.h"
#include "ir/inserter.h"
#include "region/cells.h"
#include "region/usage.h"

namespace offload {
namespace {

enum {
    LARGEST_PRIVATE = 256 << 10, // a GPU thread has 512 KiB of local memory in all
    MOST_TRACKED = 64            // elements: the bits of one mask
};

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
    if (usage.is_handed_on || size > unit * MOST_TRACKED || !usage.is_set_first())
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
void keep_last_writes(Region &region, const Usage &usage, Value *copy, tree element)
{
    Function &function = region.function;
    int64_t unit = int_size_in_bytes(element);
    Value *written = function.make(Op::local, ptr_type_node);
    written->size = sizeof(uint64_t);
    Inserter start(function, region.loop->header, region.source.location),
        end(function, region.loop->latch, region.source.location);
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

Outcome give_copies(Region &region, const Usage &usage, bool keeps_contents,
                    tree tracked = NULL_TREE)
{
    Value *object = usage.object;
    if (object_size(object) > LARGEST_PRIVATE)
        return Problem{region.source.location, "each iteration needs its own " +
                                                   quoted(object->name) +
                                                   ", which is larger than 256 KiB"};
    Value *local = region.function.make(Op::local, ptr_type_node);
    local->size = object_size(object);
    local->align = DECL_ALIGN_UNIT(object_of(object));
    local->name = object->name;
    local->is_private_copy = true;
    region.function.replace_uses(object, local);
    region.privates.push_back({local, object, local->size, keeps_contents && !tracked});
    if (tracked)
        keep_last_writes(region, usage, local, tracked);
    return {};
}

Outcome privatize_scratch(Region &region, const Usage &usage)
{
    string name = quoted(usage.object->name);
    if (usage.has_common_part())
        return Problem{region.source.location,
                       "iterations use a part of " + name + " as scratch space, and share another",
                       "declare the scratch space inside the loop"};
    bool is_needed = usage.is_read_elsewhere();
    if (!is_needed || usage.is_written_alike())
        return give_copies(region, usage, is_needed);
    if (tree element = region.is_marked() ? tracked_element(usage) : NULL_TREE)
        return give_copies(region, usage, true, element);
    return Problem{
        region.source.location,
        "iterations write different parts of " + name + ", which may be read after the loop",
        "declare it inside the loop, or add " + quoted("private(" + usage.object->name + ")")};
}

// For `t[index[k]] = e; ... use(t[m]);`, or for `fill(t)` in another file, the code does not show
// whether iterations write the same elements.  They must if there are more of them than elements.
Outcome privatize_doubtful(Region &region, const Usage &usage)
{
    bool is_left_to_calls = usage.is_handed_on && !usage.is_set_or_read_elsewhere();
    bool is_used_after_set = !usage.sets.empty() && !usage.reads.empty() && usage.is_set_first();
    const Count &count = region.evolution.count(region.loop);
    if (!(is_left_to_calls || is_used_after_set) || !count.known ||
        (is_left_to_calls ? usage.is_indexed_by_counter() : usage.has_common_part()))
        return {};
    int64_t size = object_size(usage.object);
    Poly surplus = count.trips() - size / TYPE_ALIGN_UNIT(TREE_TYPE(object_of(usage.object)));
    bool is_disposable = size <= LARGEST_PRIVATE && !usage.is_read_elsewhere();
    if (is_disposable && loop_depth(region.host_loop) == 1) // no later run can read it either
        return give_copies(region, usage, false);
    if (tree element = tracked_element(usage))
        return give_copies(region, usage, true, element);
    bool is_private = is_disposable && (is_left_to_calls || usage.is_always_set()) &&
                      surplus.as_constant().value_or(1) > 0;
    if (is_private || is_used_after_set)
        region.required.add({{is_private ? surplus - 1 : -surplus}, {}});
    return is_private ? give_copies(region, usage, false) : Outcome();
}

Outcome privatize_variable_length(Region &region, const Usage &usage)
{
    bool is_unshared = is_unshared_variable_array(region, usage.object);
    bool is_likely = is_unshared && loop_depth(region.host_loop) == 1 &&
                     (usage.is_handed_on || !usage.sets.empty()) && usage.is_set_first() &&
                     !usage.has_common_part();
    if (!is_likely && !usage.is_scratch())
        return {};
    // What it holds before and after the loop matters if other code uses it.
    bool can_copy = usage.is_written_alike() && !any_of(usage.accesses, [](const Access *access) {
                        return access->value->moves_pointers || is_pointer(access->value->type);
                    });
    if (usage.has_common_part() || (!is_unshared && !can_copy))
        return Problem{region.source.location,
                       "each iteration needs its own " + quoted(name_of_pointer(usage.object)) +
                           ", which has a variable length and is also used outside the loop",
                       "declare it inside the loop"};
    Value *local = privatize_variable_array(region, usage.object);
    local->name = name_of_pointer(usage.object);
    local->is_private_copy = !is_unshared;
    region.function.replace_uses(usage.object, local);
    if (!is_unshared)
        region.privates.push_back({local, usage.object, region.array_sizes.back(), true});
    return {};
}

Outcome privatize(Region &region, Value *object)
{
    tree variable = variable_of(object);
    if (region.is_marked() && is_variable_array(object))
        return privatize_variable_length(region, Usage(region, object));
    if (!variable)
        return {};
    Usage usage(region, object);
    if (region.is_private_by_clause(variable))
        return give_copies(region, usage, false);
    if (!object_size(object))
        return {};
    return usage.is_scratch() || (region.is_marked() && usage.holds_last_values())
               ? privatize_scratch(region, usage)
           : region.is_marked() ? privatize_doubtful(region, usage)
                                : Outcome();
}

} // namespace

Outcome privatize_arrays(Region &region)
{
    // Scalars that stand alone go first.  They may be counters, or sums beside a scratch array.
    if (Outcome problem = promote_some_cells(region, [&](const Access &store) {
            tree variable = variable_of(store.base);
            if (!variable || region.is_private_by_clause(variable))
                return false;
            Usage usage(region, store.base);
            return !usage.is_handed_on && !usage.has_neighbours(store);
        }))
        return problem;
    vector<Value *> objects;
    for (Value *value : region.function.values())
        for (Value *arg : value->args)
            if (arg->op == Op::input && !contains(objects, arg))
                objects.push_back(arg);
    for (Value *object : objects)
        if (Outcome problem = privatize(region, object))
            return problem;
    if (!region.privates.empty() || !region.array_sizes.empty())
        region.reanalyse();
    return check_repeats(region);
}

} // namespace offload
