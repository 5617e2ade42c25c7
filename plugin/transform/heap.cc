// Memory that an iteration allocates.  It is the iteration's own as long as it is freed in time,
// which a primitive checks when the iteration ends.
#include "ir/alias.h"
#include "ir/inserter.h"
#include "ir/library.h"
#include "transform/transform.h"

namespace offload {
namespace {

Value *call_primitive(const Inserter &at, const char *name, tree type, vector<Value *> args,
                      const char *effects)
{
    Value *call = at.add(Op::library, type, std::move(args));
    call->library = primitive(name, effects);
    return call;
}

Inserter at_end_of_iteration(Nest &nest)
{
    return {nest.function, nest.loop()->latch, nest.request.source.location};
}

// A variable-length array whose length comes from data.  Each instance frees the one before it.
void move_to_heap(Nest &nest, Value *request)
{
    Function &function = nest.function;
    Value *held = function.make(Op::local, ptr_type_node), *array = request->args[1];
    held->size = sizeof(void *);
    auto free_held = [&](const Inserter &at) {
        call_primitive(at, "deallocate", NULL_TREE, {at.load(held, ptr_type_node)}, "f");
    };
    Block *header = nest.loop()->header;
    Inserter(function, header->values[header->phis().size()])
        .store(held, function.constant(null_pointer_node));
    Inserter at(function, request);
    free_held(at);
    Value *block = at.binary(POINTER_PLUS_EXPR, make_heap(function, array->name),
                             call_primitive(at, "allocate", size_type(),
                                            {request->args[0], at.size(array->align)}, "f"));
    at.store(held, block);
    free_held(at_end_of_iteration(nest));
    erase_if(request->block->values, [&](Value *value) { return value == request; });
    function.replace_uses(array, block);
}

// Finds the pointers that are merged or loaded, and are sure to be null or to point into the heap.
class HeapPointers {
public:
    HeapPointers(const Function &function, Value *heap) : values(function.values()), heap(heap)
    {
        for (Value *value : values)
            if (is_pointer(value->type) &&
                (value->op == Op::phi || value->op == Op::select || value->op == Op::load))
                found.insert(value);
        for (size_t before = 0; std::exchange(before, found.size()) != found.size();)
            for (Value *value : values)
                if (found.count(value) && !holds(value))
                    found.erase(value);
    }

    std::set<const Value *> found;

private:
    vector<Value *> values;
    Value *heap;

    bool is_on_heap(Value *pointer) const
    {
        Value *base = place_of(pointer).base;
        return base == heap || found.count(base);
    }

    bool is_harmless(Value *pointer) const
    {
        return is_on_heap(pointer) || as_integer(pointer) == 0 || pointer->op == Op::undefined;
    }

    // Whether the load cannot find any other pointer that the writer has left.
    bool keeps_clean(Value *writer, Value *load) const
    {
        auto object_at = [&](Value *address) {
            return is_on_heap(address) ? heap : place_of(address).base;
        };
        if (!has_visible_effect(writer) || manages_heap(writer) || writer->op == Op::fill ||
            writer->op == Op::fault || writer->op == Op::output || is_print(writer))
            return true;
        if (writer->op == Op::call || is_atomic(writer))
            return false;
        if (writer->op == Op::library) // it writes numbers or text
            return true;
        Value *source = object_at(load->args[0]);
        if (are_distinct_objects(object_at(writer->args[0]), source))
            return true;
        if (writer->op == Op::copy)
            return !writer->moves_pointers || object_at(writer->args[1]) == source;
        Value *stored = writer->args[1];
        return is_pointer(stored->type) ? is_harmless(stored)
                                        : !writer->moves_pointers || stored->op == Op::constant ||
                                              !alias_sets_conflict_p(writer->alias, load->alias);
    }

    bool holds(Value *value) const
    {
        if (value->op != Op::load)
            return std::all_of(value->args.begin() + (value->op == Op::select), value->args.end(),
                               [&](Value *arg) { return is_harmless(arg); });
        Value *base = place_of(value->args[0]).base;
        return (is_on_heap(base) || (base->op == Op::local && !base->is_private_copy)) &&
               all_of(values, [&](Value *writer) { return keeps_clean(writer, value); });
    }
};

// Writes each access through such a pointer p as one at heap + offset_in_heap(p).
void show_heap_accesses(Function &function, Value *heap)
{
    std::set<const Value *> pointers = HeapPointers(function, heap).found;
    for (Value *access : function.values())
        for (size_t k = 0;
             access->op >= Op::load && !is_primitive(access) && k < access->args.size(); k++)
            if (Value *&address = access->args[k];
                is_pointer(address->type) && !(access->op == Op::store && k == 1) &&
                access->op != Op::output && pointers.count(place_of(address).base)) {
                Inserter at(function, access);
                address =
                    at.binary(POINTER_PLUS_EXPR, heap,
                              call_primitive(at, "offset_in_heap", size_type(), {address}, ""));
            }
}

Value *first_call(const Function &function, const char *name)
{
    for (Value *value : function.values())
        if (is_primitive(value, name))
            return value;
    return nullptr;
}

Value *heap_of(const Function &function)
{
    for (Value *value : function.values())
        if (value->is(Op::binary, POINTER_PLUS_EXPR) && is_primitive(value->args[1], "realloc"))
            return value->args[0];
    return nullptr;
}

} // namespace

MaybeDiagnostic manage_heap(Nest &nest)
{
    Function &function = nest.function;
    Value *allocation = first_call(function, "realloc"), *release = first_call(function, "free");
    if (allocation && !release)
        return Diagnostic{allocation->location,
                          "a block that outlives its iteration cannot be allocated on a GPU",
                          "allocate it before the loop"};
    if (release && !allocation)
        return Diagnostic{release->location,
                          "a block from before the loop cannot be freed on a GPU",
                          "free it after the loop"};
    nest.rewrite([&] {
        vector<Value *> requests = function.values();
        erase_if(requests, [&](Value *value) {
            return value->library != reserve_function() ||
                   !nest.evolution().is_from_data(
                       nest.evolution().at(value->args[0], value->block));
        });
        for (Value *request : requests)
            move_to_heap(nest, request);
        if (!allocation)
            return !requests.empty();
        if (Value *heap = heap_of(function))
            show_heap_accesses(function, heap);
        call_primitive(at_end_of_iteration(nest), "check_freed", NULL_TREE, {}, "f");
        nest.vetoes.insert(
            "an iteration keeps a block, frees one that is not its own, or runs out of memory");
        return true;
    });
    return {};
}

} // namespace offload
