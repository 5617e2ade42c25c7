// Moves what an inner loop's header computes afresh in every trip to before the loop.  That gives
// `for (k = row[i]; k < row[i + 1]; k++)` a bound that does not change, and so a trip count.
#include "ir/alias.h"
#include "ir/library.h"
#include "transform/transform.h"

namespace offload {

static bool is_invariant(Value *value, const Loop *loop)
{
    if (any_of(value->args, [&](Value *arg) { return loop->contains(arg); }))
        return false;
    if (value->op != Op::load)
        return value->op >= Op::unary && value->op <= Op::subscript;
    return all_of(loop->blocks, [&](Block *block) {
        return !any_of(block->values, [&](Value *other) {
            bool is_atomic =
                other->op == Op::library && other->library->effects.find('a') != string::npos;
            return is_atomic || may_clobber(other, value);
        });
    });
}

// A header runs at least once, so nothing is computed that was not before.
static bool hoist(Nest &nest)
{
    bool moved = false;
    for (const Loop *loop : nest.function.loops) {
        Block *before = loop->preheader;
        if (!loop->parent || !before || before->successors.size() != 1)
            continue;
        for (Value *value : loop->header->values)
            if (is_invariant(value, loop)) {
                value->block = before;
                before->values.push_back(value);
                moved = true;
            }
        erase_if(loop->header->values, [&](Value *value) { return value->block == before; });
    }
    return moved;
}

MaybeDiagnostic hoist_bounds(Nest &nest)
{
    nest.rewrite([&] { return hoist(nest); });
    return {};
}

} // namespace offload
