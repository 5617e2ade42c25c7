// Loop counters and trip counts.
#include "analysis/scalar_evolution.h"
#include "ir/sources.h"

namespace offload {

// Whether the value is computed from things outside the loop, and from loads, alone.  A load inside
// the loop then comes out as an unknown that varies with it, unless it is a fixed one.
bool ScalarEvolution::is_invariant_in(Value *of, const Loop *loop)
{
    auto inside = [&](const Value *v) { return loop->contains(v); };
    auto is_phi_inside = [&](const Value *v) { return v->op == Op::phi && inside(v); };
    return !any_of(sources(of, [&](const Value *v) { return v->op != Op::phi && inside(v); }),
                   is_phi_inside) &&
           !varies_with(seen_from(value(of), loop->header, true), loop);
}

// Follows conversions and invariant offsets back to a phi of the loop's header.  With `stop`, that
// phi counts as 0 and must be the one reached; else it counts as its own progression.
std::optional<Progression> ScalarEvolution::follow(Value *of, const Loop *loop, Value *stop)
{
    if (of->op == Op::phi && of->block == loop->header)
        return !stop        ? progression(of, loop)
               : of == stop ? std::optional(Progression{of, 0, 0, {}})
                            : std::nullopt;
    if (!loop->contains(of) || (!is_integer(of->type) && !is_pointer(of->type)) ||
        (stop && TYPE_PRECISION(of->type) < TYPE_PRECISION(stop->type)))
        return {};
    std::optional<Progression> result;
    bool wraps = is_integer(of->type) && !TYPE_OVERFLOW_UNDEFINED(of->type);
    if (of->op == Op::convert) {
        result = follow(of->args[0], loop, stop);
        wraps = !int_fits_type_p(
                    TYPE_MIN_VALUE(is_integer(of->args[0]->type) ? of->args[0]->type : size_type()),
                    is_integer(of->type) ? of->type : size_type()) ||
                TYPE_PRECISION(of->type) <
                    TYPE_PRECISION(of->args[0]->type) +
                        (TYPE_UNSIGNED(of->args[0]->type) && !TYPE_UNSIGNED(of->type));
    } else if (const Loop *inner = of->block->loop;
               stop && of->op == Op::phi && inner->header == of->block) {
        // k++ in an inner loop whose trips are the same each time
        auto turn = inner->latch && !inner->has_other_exits ? follow(inner->next(of), inner, of)
                                                            : std::nullopt;
        if (!turn || !turn->stages.empty() || !count(inner).known)
            return {};
        Poly total = turn->start * apply(OFFLOAD_GREATER, count(inner).trips(), 0);
        if (is_fixed(total) && total.facts.empty() &&
            (result = follow(inner->initial(of), loop, stop)))
            result->start = result->start + total;
    } else if (auto factor = of->is(Op::binary, MULT_EXPR) ? as_integer(of->args[1]) : std::nullopt;
               factor > 1 && !stop && !wraps) { // as in the test 2 * i + 1 < n
        result = follow(of->args[0], loop, stop);
        if (!result || !result->stages.empty())
            return {};
        result->start = result->start * *factor;
        result->step = result->step * *factor;
    } else if (of->op == Op::binary &&
               (of->code == PLUS_EXPR || of->code == POINTER_PLUS_EXPR || of->code == MINUS_EXPR)) {
        size_t fixed = of->code == PLUS_EXPR && is_invariant_in(of->args[0], loop) ? 0 : 1;
        if (is_invariant_in(of->args[fixed], loop) &&
            (result = follow(of->args[1 - fixed], loop, stop))) {
            Poly amount = seen_from(value(of->args[fixed]), loop->header, true);
            if (wraps && TYPE_PRECISION(of->type) < 64 && amount.as_constant())
                amount = sext_hwi(*amount.as_constant(), TYPE_PRECISION(of->type));
            result->start =
                of->code == MINUS_EXPR ? result->start - amount : result->start + amount;
        }
    }
    if (result && wraps)
        result->stages.emplace_back(result->start, of->type);
    return result;
}

std::optional<Progression> ScalarEvolution::progression(Value *of, const Loop *loop)
{
    if (!loop->latch || (!is_integer(of->type) && !is_pointer(of->type)))
        return {};
    if (of->op != Op::phi || of->block != loop->header)
        return follow(of, loop, nullptr);
    auto turn = follow(loop->next(of), loop, of);
    if (!turn)
        return {};
    Progression result = {
        of, seen_from(value(loop->initial(of)), loop->header, true), turn->start, {}};
    if (!turn->stages.empty()) {
        result.stages.emplace_back(result.start, of->type);
        if (TYPE_PRECISION(of->type) < 64 && TYPE_PRECISION(of->type) > 1)
            result.step = apply(OFFLOAD_WRAP, result.step, 0, -TYPE_PRECISION(of->type));
    }
    return result;
}

bool ScalarEvolution::count_trips(Count &count, const Progression &counter, const Poly &bound)
{
    auto step = counter.step.as_constant();
    bool unit = step == 1 || step == -1,
         inclusive = count.relation == LE_EXPR || count.relation == GE_EXPR;
    bool rises = count.relation == NE_EXPR ? !(step < 0 && step)
                                           : count.relation == LT_EXPR || count.relation == LE_EXPR;
    Poly distance = rises ? bound - counter.start : counter.start - bound,
         stride = rises ? counter.step : -counter.step;
    if (step == -1 && count.relation == LT_EXPR && count.compares_counter &&
        TYPE_UNSIGNED(counter.phi->type) && counter.phi->type == count.bound->type &&
        is_integer(count.bound->type)) {
        // for (size_t i = n - 1; i < n; i--) ends when the counter wraps.
        Poly starts = apply(OFFLOAD_LESSER, apply(OFFLOAD_GREATER, distance, 0), 1);
        count.first = -counter.start;
        count.last = (count.first + (counter.start + 1) * starts - 1)
                         .assuming(range_facts(bound, count.bound->type));
        count.compares_counter = false;
        return true;
    }
    if (step && *stride.as_constant() <= 0)
        return false;

    std::set<int> needed;
    Poly trips;
    tree type = counter.phi->type;
    bool may_wrap_round = count.relation == NE_EXPR && unit && count.compares_counter;
    if (may_wrap_round) {
        trips = counter.stages.empty() || TYPE_PRECISION(type) == 64
                    ? distance
                    : apply(OFFLOAD_WRAP, distance, 0, TYPE_PRECISION(type));
    } else if (count.relation == NE_EXPR) {
        trips = apply(OFFLOAD_DIVIDE, distance, stride);
        Poly missed = distance - trips * stride;
        if (missed != 0)
            needed = {add_fact(missed), add_fact(-missed)};
    } else {
        trips = apply(OFFLOAD_DIVIDE, distance + inclusive + stride - 1, stride);
        if (!step)
            needed.insert(add_fact(stride - 1));
    }
    if (count.relation == NE_EXPR && !is_pointer(type) && !counter.stages.empty())
        needed.insert(add_fact(trips));
    if (count.relation != NE_EXPR && TYPE_PRECISION(count.bound->type) == 64)
        needed.merge(range_facts(bound, count.bound->type));
    for (const auto &[start, stage_type] : counter.stages)
        if (!may_wrap_round && !(count.relation == NE_EXPR && TYPE_PRECISION(stage_type) == 64)) {
            needed.merge(range_facts(start, stage_type));
            needed.merge(range_facts(start + counter.step * trips, stage_type));
        }
    erase_true_facts(needed);

    Poly own_start = progression(counter.phi, counter.phi->block->loop)->start;
    count.first = unit ? own_start * *step : 0;
    count.last = (count.first + trips - 1).assuming(needed).assuming(counter.step.facts);
    return true;
}

void ScalarEvolution::erase_true_facts(std::set<int> &numbers) const
{
    for (auto at = numbers.begin(); at != numbers.end();)
        at = facts[*at].as_constant() >= 0 ? numbers.erase(at) : std::next(at);
}

// i < 1e6, or i <= n * 0.5: the runtime finds the integer at which the comparison changes.
Count ScalarEvolution::find_count_to_real(const Loop *loop, Value *test)
{
    Count count;
    for (size_t side = 0; side < 2 && loop->test->successors[0] == loop->body; side++) {
        Value *converted = test->args[side], *bound = test->args[1 - side];
        auto counter =
            converted->op == Op::convert ? progression(converted->args[0], loop) : std::nullopt;
        tree_code relation = side ? swap_tree_comparison(test->code) : test->code;
        bool rises = relation == LT_EXPR || relation == LE_EXPR;
        if (!counter || (!rises && relation != GT_EXPR && relation != GE_EXPR))
            continue;
        count.test = test;
        count.counter = counter->phi;
        count.bound = bound;
        count.relation = rises ? LT_EXPR : GE_EXPR;
        int64_t bits = 0;
        if (bound->op == Op::constant)
            native_encode_expr(bound->node, (unsigned char *)&bits, sizeof bits);
        else if (bound->op != Op::input || !bound->node)
            break;
        Poly given = bound->op == Op::constant ? bits : intern({Atom::input, bound});
        count.known =
            count_trips(count, *counter,
                        apply(OFFLOAD_THRESHOLD, given, relation == LE_EXPR || relation == GT_EXPR,
                              int_size_in_bytes(bound->type)));
        break;
    }
    return count;
}

Count ScalarEvolution::find_count(const Loop *loop)
{
    Count count;
    Value *test = loop->test ? loop->test->test : nullptr;
    if (!test || test->op != Op::compare || is_complex(test->args[0]->type))
        return count;
    if (is_real(test->args[0]->type))
        return find_count_to_real(loop, test);
    for (size_t side = 0; side < 2; side++) {
        auto counter = progression(test->args[side], loop);
        if (!counter)
            continue;
        count.test = test;
        count.counter = counter->phi;
        count.bound = test->args[1 - side];
        count.relation = side ? swap_tree_comparison(test->code) : test->code;
        if (loop->test->successors[0] != loop->body)
            count.relation = invert_tree_comparison(count.relation, false);
        if (count.relation == EQ_EXPR && is_integer(count.bound->type) &&
            TYPE_UNSIGNED(count.bound->type) && as_integer(count.bound) == 0)
            count.relation = LE_EXPR; // GCC's spelling of i < 1
        Value *compared = test->args[side];
        while (compared->op == Op::convert &&
               TYPE_PRECISION(compared->type) >= TYPE_PRECISION(compared->args[0]->type))
            compared = compared->args[0];
        count.compares_counter = compared == counter->phi;
        count.known =
            count.relation != EQ_EXPR && is_invariant_in(count.bound, loop) &&
            count_trips(count, *counter, seen_from(value(count.bound), loop->header, true));
        if (count.known)
            break;
    }
    return count;
}

Count ScalarEvolution::within_limit(Count count)
{
    if (count.known)
        count.last = count.first + apply(OFFLOAD_LESSER, count.trips(), value(function.limit)) - 1;
    return count;
}

const Count &ScalarEvolution::count(const Loop *loop)
{
    if (counts.emplace(loop, Count()).second) {
        Count found = find_count(loop);
        counts[loop] = function.limit && !loop->parent ? within_limit(found) : found;
    }
    return counts[loop];
}

} // namespace offload
