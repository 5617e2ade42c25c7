// The first zero wins, and which one that is follows from two more reductions:
//
//     for (k ...)                    for (k ...) {
//         if (e < m)                     if (e + 0.0 < m) m = e + 0.0;
//             m = e;                     plus = min(plus, e is 0.0 ? trip : NEVER);
//                                        minus = min(minus, e is -0.0 ? trip : NEVER);
//                                    }
//                                    if (m == 0) m = start == 0 ? start : minus < plus ? -0.0 :
//                                    0.0;
//
// A loop of any other form is left alone, and the schedule keeps its trips in order.
#include "transform/zero_ties.h"

#include "analysis/zeros.h"
#include "ir/inserter.h"

namespace offload {
namespace {

class TieBreaker {
public:
    TieBreaker(Function &function, const Carried &variable, tree trip_type)
        : function(function), loop(variable.phi->block->loop), phi(variable.phi),
          choice(variable.assignments()[0].first), comparison(variable.comparisons[0]),
          trip_type(trip_type)
    {
    }

    // m = e < m ? e : m, perhaps with a second condition.
    bool applies() const
    {
        if (choice->op != Op::select || choice->block->loop != loop)
            return false;
        const Value *test = choice->args[0];
        return any_of(vector{choice->args[1], choice->args[2]},
                      [&](Value *arm) { return arm != phi && contains(comparison->args, arm); }) &&
               contains(comparison->args, phi) &&
               (test == comparison || (test->is(Op::binary, BIT_AND_EXPR) &&
                                       contains(test->args, comparison) && choice->args[2] == phi));
    }

    void apply()
    {
        Value *rival = comparison->args[comparison->args[0] == phi];
        Value *trip = count_trips();
        Value *plus = note_first(rival, 0, trip), *minus = note_first(rival, sign_bit(), trip);
        Value *unsigned_rival =
            Inserter(function, comparison).binary(PLUS_EXPR, rival, zero(false));
        for (Value *user : {comparison, choice})
            std::replace(user->args.begin(), user->args.end(), rival, unsigned_rival);
        restore_sign(plus, minus);
    }

private:
    Function &function;
    const Loop *loop;
    Value *phi, *choice, *comparison;
    tree trip_type;

    int64_t sign_bit() const { return int64_t(uint64_t(1) << (TYPE_PRECISION(phi->type) - 1)); }
    Value *never() const { return function.constant(TYPE_MAX_VALUE(trip_type)); }

    Value *zero(bool is_negative) const
    {
        return function.constant(
            build_real(phi->type, is_negative ? real_value_negate(&dconst0) : dconst0));
    }

    // Simplifying the function makes a variable of it.
    Value *add_local(Value *start)
    {
        Value *local = function.make(Op::local, ptr_type_node);
        local->size = int_size_in_bytes(trip_type);
        Inserter(function, loop->preheader, phi->location).store(local, start);
        return local;
    }

    Value *count_trips()
    {
        Value *trip = add_local(function.integer(trip_type, 0));
        Inserter at(function, loop->latch, phi->location);
        at.store(trip,
                 at.binary(PLUS_EXPR, at.load(trip, trip_type), function.integer(trip_type, 1)));
        return trip;
    }

    Value *note_first(Value *rival, int64_t bits, Value *trip)
    {
        Value *first = add_local(never()), *test = choice->args[0];
        Inserter at(function, choice);
        tree word = scalar_type(build_nonstandard_integer_type(TYPE_PRECISION(phi->type), true));
        Value *counts =
            at.compare(EQ_EXPR, at.add(Op::bitcast, word, {rival}), function.integer(word, bits));
        if (test != comparison)
            counts = at.binary(BIT_AND_EXPR, counts, test->args[test->args[0] == comparison]);
        Value *now = at.add(Op::select, trip_type, {counts, at.load(trip, trip_type), never()});
        at.store(first, at.binary(MIN_EXPR, at.load(first, trip_type), now));
        return first;
    }

    void restore_sign(Value *plus, Value *minus)
    {
        vector<Value *> later = function.values();
        erase_if(later, [&](Value *value) { return loop->contains(value); });
        Block *exit = loop->exit;
        Inserter at = exit->values.empty() ? Inserter(function, exit, phi->location)
                                           : Inserter(function, exit->values[0]);
        auto choose = [&](Value *test, Value *a, Value *b) {
            return at.add(Op::select, phi->type, {test, a, b});
        };
        Value *start = loop->initial(phi), *first_minus = at.load(minus, trip_type);
        Value *met = choose(at.compare(LT_EXPR, first_minus, at.load(plus, trip_type)), zero(true),
                            zero(false));
        Value *first = choose(at.compare(EQ_EXPR, start, zero(false)), start, met);
        Value *result = choose(at.compare(EQ_EXPR, phi, zero(false)), first, phi);
        for (Value *user : later)
            std::replace(user->args.begin(), user->args.end(), phi, result);
    }
};

// A contraction runs in tiles, whose threads take the trips in order and have no room for more.
bool is_contraction(const Nest &nest, const Loop *loop)
{
    const Loop *column = loop->parent, *row = column->parent;
    return row && all_of(nest.accesses(), [&](const Access &access) {
               Poly address = access.start + access.offset;
               return !loop->contains(access.value) ||
                      !nest.evolution().mentions_index(address, row) ||
                      !nest.evolution().mentions_index(address, column);
           });
}

bool may_gain(const Nest &nest, const Loop *loop)
{
    return loop->parent && nest.evolution().count(loop).known && !loop->has_other_exits &&
           loop->preheader && loop->latch && loop->test == loop->header &&
           loop->exit->predecessors.size() == 1 && loop->exit->phis().empty() &&
           !is_contraction(nest, loop);
}

// The region's own results are watched as it runs.
bool is_carried_by_region(const Nest &nest, const Value *phi)
{
    return any_of(classify_carried(nest.function, nest.evolution(), nest.loop()),
                  [&](const Carried &outer) { return contains(outer.chain, phi); });
}

} // namespace

bool settle_zero_ties(Nest &nest)
{
    for (const Loop *loop : nest.function.loops) {
        if (!may_gain(nest, loop))
            continue;
        int bits = std::max<int>(TYPE_PRECISION(nest.evolution().count(loop).counter->type), 32);
        tree trip_type = scalar_type(build_nonstandard_integer_type(bits, true));
        for (const Carried &variable : classify_carried(nest.function, nest.evolution(), loop))
            if (variable.role == Role::combined && has_rival_zeros(variable) &&
                !variable.takes_ties && !variable.takes_nan && variable.comparisons.size() == 1 &&
                variable.assignments().size() == 1 && !is_carried_by_region(nest, variable.phi))
                if (TieBreaker breaker(nest.function, variable, trip_type); breaker.applies()) {
                    breaker.apply();
                    return true;
                }
    }
    return false;
}

} // namespace offload
