// Checks that a loop's trips can be counted beforehand.
#include "legality/shape.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "lift/lift.h"

namespace offload {

MaybeDiagnostic check_repeats(const Nest &nest)
{
    if (!nest.loop() || nest.loop()->header->source != &nest.request.source || !nest.loop()->latch)
        return Diagnostic{nest.request.source.location,
                          "this loop never reaches a second iteration"};
    return {};
}

static location_t location_of_other_exit(const Nest &nest)
{
    const Loop *loop = nest.loop();
    for (const Block *block : loop->blocks)
        if (block != loop->test && block->test && block->test->location != UNKNOWN_LOCATION &&
            any_of(block->successors, [&](Block *next) { return !loop->contains(next); }))
            return block->test->location;
    return nest.request.source.location;
}

MaybeDiagnostic check_shape(const Nest &nest)
{
    const Loop *loop = nest.loop();
    const Count &count = nest.evolution().count(loop);
    if (!leaves_by_main_exit(loop))
        return Diagnostic{location_of_other_exit(nest),
                          "the loop does not have exactly one test that ends it",
                          "compare the counter with one bound, as in " + quoted("i < MIN(a, b)")};
    if (!count.known || !nest.evolution().is_fixed(count.trips()))
        return Diagnostic{
            nest.request.source.location,
            "the number of iterations is not known when the loop starts",
            "compare an integer or pointer counter with a bound that the loop does not change"};
    for (const Block *block : loop->blocks)
        for (const Value *value : block->values)
            if (!is_in_body(loop, block) && has_visible_effect(value))
                return Diagnostic{
                    value->location,
                    "this runs before the loop's test, and so once more than its body"};
    return {};
}

} // namespace offload
