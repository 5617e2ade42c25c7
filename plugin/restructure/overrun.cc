// Threads run iterations beyond the first that stops, on data that may mean nothing.  So whatever
// could trap, or go on for ever, stops the iteration first.  If the loop does get there, the host
// does what it would have done.
#include "ir/graph.h"
#include "ir/library.h"
#include "legality/pairs.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum { MOST_TRIPS = 1 << 20 }; // of loops that data prolongs

bool may_be_endless(const Nest &nest, const Loop *loop)
{
    const Count &count = nest.evolution().count(loop);
    return loop->parent && (!count.known || nest.evolution().is_from_data(count.trips()));
}

bool may_trap(const Value *value)
{
    return value->op == Op::binary && !(as_integer(value->args[1]) > 0) &&
           (value->code == TRUNC_DIV_EXPR || value->code == TRUNC_MOD_EXPR);
}

Value *division_is_safe(Function &function, Value *division)
{
    Inserter at(function, division);
    tree type = division->type;
    Value *divisor = division->args[1],
          *safe = at.compare(NE_EXPR, divisor, function.integer(type, 0));
    if (TYPE_UNSIGNED(type))
        return safe;
    return at.binary(
        BIT_AND_EXPR, safe,
        at.binary(BIT_IOR_EXPR, at.compare(NE_EXPR, divisor, function.integer(type, -1)),
                  at.compare(NE_EXPR, division->args[0], function.constant(TYPE_MIN_VALUE(type)))));
}

// Null if it surely is.
Value *access_is_inside(Nest &nest, const Access &access)
{
    ScalarEvolution &evolution = nest.evolution();
    int64_t width = *access.width.as_constant();
    int64_t size = access.is_local() ? access.base->size : object_size(access.base);
    auto offset = access.offset.as_constant();
    if (is_fixed_load(evolution, access) || (offset >= 0 && offset <= size - width) ||
        (access.is_local() && !evolution.is_from_data(access.offset)))
        return nullptr;
    Inserter at(nest.function, access.value);
    Poly lo = evolution.apply(OFFLOAD_EDGE, access.start),
         places = size ? size - width + 1
                       : evolution.apply(OFFLOAD_EDGE, access.start, 0, 1) - lo - width + 1;
    Value *start = size ? at.convert(access.base, size_type()) : evolution.input_for(lo);
    return at.compare(LT_EXPR,
                      at.binary(MINUS_EXPR, at.convert(access.address, size_type()), start),
                      evolution.input_for(evolution.apply(OFFLOAD_GREATER, places, 0)));
}

// Footprints take it on trust, so a run could not undo a store to the member beside its array.
Value *subscript_holds(Nest &nest, Value *subscript)
{
    Value *index = subscript->args[0];
    if (as_integer(index) ||
        (!subscript->size &&
         !nest.evolution().is_from_data(nest.evolution().at(index, subscript->block))))
        return nullptr;
    Inserter at(nest.function, subscript);
    return at.compare(LT_EXPR, index, at.size(subscript->size ? subscript->size : INT64_MAX));
}

// The loops of one nest share a count, or their limits would multiply.
Value *has_trips_left(Function &function, const Loop *loop, std::map<const Loop *, Value *> &counts)
{
    tree type = scalar_type(unsigned_type_node);
    const Loop *top = loop;
    while (top->parent->parent)
        top = top->parent;
    Value *&count = counts[top];
    if (!count) {
        count = function.make(Op::local, ptr_type_node);
        count->size = int_size_in_bytes(type);
        Inserter(function, top->preheader, UNKNOWN_LOCATION)
            .store(count, function.integer(type, 0));
    }
    Inserter at(function, loop->latch, UNKNOWN_LOCATION);
    Value *next = at.binary(PLUS_EXPR, at.load(count, type), function.integer(type, 1));
    at.store(count, next);
    return at.compare(LT_EXPR, next, function.integer(type, MOST_TRIPS));
}

} // namespace

bool can_confine(const Nest &nest)
{
    return all_of(nest.function.loops,
                  [](const Loop *loop) { return loop->latch && loop->preheader; }) &&
           !any_of(nest.function.values(),
                   [](Value *value) {
                       return value->op == Op::call || is_primitive(value, "divide") ||
                              manages_heap(value) || value->library == reserve_function();
                   }) &&
           all_of(nest.accesses(), [&](const Access &access) {
               return access.width.as_constant() &&
                      (access.is_local() || nest.evolution().is_fixed(access.start));
           });
}

void confine(Nest &nest)
{
    Function &function = nest.function;
    vector<std::pair<Value *, string>> tests;
    auto on_line = [](const char *what, const Value *value) {
        return format("%s on line %d", what, LOCATION_LINE(value->location));
    };
    nest.may_overrun = !can_confine(nest);
    nest.rewrite([&] {
        for (const Access &access : nest.accesses())
            if (Value *test = nest.may_overrun ? nullptr : access_is_inside(nest, access))
                tests.emplace_back(test,
                                   on_line("an element that lies outside its array", access.value));
        for (Value *value : function.values())
            if (may_trap(value))
                tests.emplace_back(division_is_safe(function, value),
                                   on_line("a division by zero", value));
            else if (Value *test =
                         value->op == Op::subscript ? subscript_holds(nest, value) : nullptr)
                tests.emplace_back(test, on_line("an element that lies outside its array", value));
        vector<Loop *> endless = function.loops;
        erase_if(endless,
                 [&](const Loop *loop) { return nest.may_overrun || !may_be_endless(nest, loop); });
        std::map<const Loop *, Value *> counts;
        for (const Loop *loop : endless)
            tests.emplace_back(has_trips_left(function, loop, counts), "a very long inner loop");
        for (const auto &[test, why] : tests)
            stop_unless(function, test, Inserter::after(function, test), why);
        return !tests.empty();
    });
}

} // namespace offload
