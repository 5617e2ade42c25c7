// Bounds the counters that only some trips advance.
#include "analysis/scans.h"
#include "ir/graph.h"

namespace offload {
namespace {

class CountBounds {
public:
    explicit CountBounds(ScalarEvolution &evolution) : evolution(evolution) {}

    std::set<const Value *> zeros;

    std::optional<Poly> highest(const Value *value, const Block *place)
    {
        if (--budget < 0 || !(is_integer(value->type) || is_pointer(value->type)))
            return {};
        if (zeros.count(value))
            return Poly(0);
        if (auto constant = as_integer(value))
            return *constant >= 0 && *constant < INT32_MAX ? std::optional(Poly(*constant))
                                                           : std::nullopt;
        if (value->op == Op::convert)
            return value->args[0]->type == bool_type() ? Poly(1)
                   : TYPE_PRECISION(value->type) >= 32 ? highest(value->args[0], place)
                                                       : std::nullopt;
        if (value->is(Op::binary, PLUS_EXPR) || value->is(Op::binary, POINTER_PLUS_EXPR)) {
            auto a = highest(value->args[0], value->block),
                 b = highest(value->args[1], value->block);
            return a && b ? std::optional(*a + *b) : std::nullopt;
        }
        if (value->op == Op::phi && is_header(value->block))
            return of_header_phi(value, place);
        return is_choice(value, 1) ? of_choice(value) : std::nullopt;
    }

private:
    ScalarEvolution &evolution;
    int budget = 2000; // choices may share their arms

    std::optional<Poly> of_choice(const Value *choice)
    {
        std::optional<Poly> most;
        for (size_t k = choice->op == Op::select; k < choice->args.size(); k++) {
            auto arm =
                highest(choice->args[k],
                        choice->op == Op::phi ? choice->block->predecessors[k] : choice->block);
            if (!arm)
                return {};
            auto excess = most ? (*arm - *most).as_constant() : 1;
            most = !excess       ? evolution.apply(OFFLOAD_GREATER, *most, *arm)
                   : *excess > 0 ? arm
                                 : most;
        }
        return most;
    }

    std::optional<Poly> of_header_phi(const Value *phi, const Block *place)
    {
        const Loop *loop = phi->block->loop;
        const Count &count = evolution.count(loop);
        auto scan = loop->latch
                        ? match_scan(evolution.function, evolution.function.value_with(phi->id))
                        : std::nullopt;
        if (!loop->parent || !scan || scan->scales || !count.known ||
            !evolution.is_fixed(count.trips()))
            return {};
        auto start = highest(loop->initial(phi), loop->preheader);
        zeros.insert(phi);
        auto gain = highest(loop->next(phi), loop->latch);
        zeros.erase(phi);
        Poly trips = evolution.apply(OFFLOAD_GREATER, count.trips() - is_in_body(loop, place), 0);
        return start && gain ? std::optional(*start + *gain * trips) : std::nullopt;
    }
};

} // namespace

std::optional<Poly> highest_count(ScalarEvolution &evolution, const Value *value,
                                  const Block *place, const Value *from)
{
    CountBounds bounds(evolution);
    bounds.zeros = {from};
    return bounds.highest(value, place);
}

} // namespace offload
