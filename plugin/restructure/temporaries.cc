// A temporary is an array with an element for each trip of each loop around its use.
#include "analysis/materialise.h"
#include "ir/graph.h"
#include "ir/supplied.h"
#include "restructure/restructure.h"

namespace offload {

bool Temporaries::can_place(const Block *block) const
{
    enum { MOST_TEMPORARIES = 16 };
    for (const Loop *loop = block->loop; loop && loop->parent; loop = loop->parent)
        if (const Count &count = whole.evolution().count(loop);
            !count.known || !count.trips().facts.empty() ||
            !can_materialise(whole.evolution(), count.trips()) || !is_in_body(loop, block))
            return false;
    return block->loop && is_in_body(whole.loop(), block) &&
           launch.temporaries.size() < MOST_TEMPORARIES;
}

Value *Temporaries::trip_number(const Loop *loop)
{
    Function &function = whole.function;
    Value *&number = trip_numbers[loop->header];
    if (number)
        return number;
    number = function.add_phi(loop->header, wide_type());
    number->args.assign(2, function.integer(wide_type(), 0));
    number->args[loop->header->index_of(loop->latch)] =
        Inserter(function, loop->latch, UNKNOWN_LOCATION)
            .binary(PLUS_EXPR, number, function.integer(wide_type(), 1));
    return number;
}

Value *Temporaries::place(const Inserter &at, int64_t bytes)
{
    ScalarEvolution &evolution = whole.evolution();
    Poly stride = bytes;
    Value *offset = whole.function.integer(wide_type(), 0);
    for (const Loop *loop = at.where()->loop; loop; loop = loop->parent) {
        offset =
            at.binary(PLUS_EXPR, offset,
                      at.binary(MULT_EXPR, trip_number(loop), materialise(evolution, at, stride)));
        if (loop->parent)
            stride = stride * evolution.count(loop).trips();
    }
    launch.temporaries.push_back(stride);
    return at.binary(POINTER_PLUS_EXPR,
                     temporary_input(whole.function, (int)launch.temporaries.size() - 1),
                     at.convert(offset, size_type()));
}

} // namespace offload
