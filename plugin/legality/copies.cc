// A region keeps some scalars in registers, and gives iterations copies of some arrays.  Nothing
// else may then touch the originals.
#include "analysis/usage.h"
#include "legality/legality.h"
#include "legality/pairs.h"

namespace offload {

static Value *make_stand_in(const Nest &nest, const Value *like, location_t location)
{
    Value *made = nest.stand_in(location);
    made->alias = like ? like->alias : 0;
    return made;
}

Access access_of_callees(const Nest &nest, unsigned flags)
{
    Value *stand_in = make_stand_in(nest, nullptr, nest.request.source.location);
    return {stand_in, stand_in, stand_in, 0, 0, 0, flags | OFFLOAD_CALLEES, "called functions"};
}

Conditions prove_originals_untouched(const Nest &nest)
{
    ScalarEvolution &evolution = nest.evolution();
    vector<Access> originals;
    for (const PromotedScalar &promoted : nest.promoted_scalars) {
        Access &access = originals.emplace_back(promoted.access);
        access.value = make_stand_in(nest, access.value, access.value->location);
        access.flags = OFFLOAD_READ | OFFLOAD_BY_VALUE;
    }
    std::set<const Value *> variables; // the loop's own accesses to these keep their last values
    for (const PrivateCopy &copy : nest.privates) {
        if (!copy.is_window && !Usage(nest, copy.original.base).is_read_elsewhere())
            continue; // it has no other name
        originals.emplace_back(copy.original).flags = OFFLOAD_READ | OFFLOAD_BY_VALUE;
        if (!copy.is_window)
            variables.insert(copy.original.base);
    }

    auto is_only_read = [&](auto original) {
        size_t k = original - originals.begin();
        return k < nest.promoted_scalars.size() && !nest.promoted_scalars[k].access.writes();
    };
    Conditions conditions;
    bool has_calls = any_of(nest.function.values(), [](Value *v) { return v->op == Op::call; });
    for (auto original = originals.begin(); original != originals.end(); ++original) {
        auto keep_from = [&](const Access &other, bool is_promoted) {
            bool is_exact =
                evolution.is_fixed(other.start) && !evolution.is_from_data(other.offset);
            // All that went to a window's own places was moved, so such a write has been added
            // since.
            bool is_in_window = other.start == original->start && (other.writes() || is_promoted) &&
                                !evolution.mentions_index(other.offset, nest.loop());
            bool is_last_write =
                original >= originals.begin() + (long)nest.promoted_scalars.size() &&
                (variables.count(original->base) ? other.base == original->base : is_in_window);
            if (!other.is_local() && !is_last_write && may_alias(*original, other) &&
                (is_exact || !nest.request.is_vouched_for()))
                conditions.disjoint.emplace_back(*original, other);
        };
        for (const Access &other : nest.accesses())
            if (other.writes() || !is_only_read(original))
                keep_from(other, false);
        for (auto other = originals.begin(); other != original; ++other)
            if (!is_only_read(original) || !is_only_read(other))
                keep_from(*other, other < originals.begin() + (long)nest.promoted_scalars.size());
        for (unsigned flags : {OFFLOAD_READ, OFFLOAD_WRITE})
            if (has_calls && !nest.request.is_vouched_for())
                conditions.disjoint.emplace_back(*original, access_of_callees(nest, flags));
    }
    return conditions;
}

} // namespace offload
