// Where two large groups of accesses are apart as wholes, so are all their members.
#include "legality/pairs.h"

#include "region/limits.h"

namespace offload {

enum { FEWEST_PAIRS_AS_ONE = 17 }; // a whole may need conditions that its parts do not

bool is_fixed_load(Evolution &evolution, const Access &access)
{
    return access.value->op == Op::load && evolution.fixed_load(access.value);
}

PairProver::PairProver(Evolution &evolution, const Loop *loop,
                       const vector<const Access *> &accesses)
    : evolution(evolution), loop(loop)
{
    std::map<std::tuple<Poly, Poly, const Loop *>, Group *> by_shape;
    for (const Access *access : accesses) {
        if (!access->width.as_constant() || is_fixed_load(evolution, *access))
            continue;
        Group *&group =
            by_shape[{access->start, access->offset.variable_part(), access->block()->loop}];
        if (!group)
            group = &groups.emplace_back(Group{*access});
        Access &hull = group->hull;
        int64_t known = hull.offset.constant_term(), own = access->offset.constant_term(),
                start = std::min(known, own);
        hull.width =
            std::max(known + *hull.width.as_constant(), own + *access->width.as_constant()) - start;
        hull.offset = (hull.offset + (start - known)).assuming(access->offset.facts);
        hull.flags |= OFFLOAD_WRITE;
        group->size++;
        group_of[access] = group;
    }
}

std::optional<Conditions> PairProver::prove(const Access &write, const Access &other)
{
    bool asks_isl = write.start == other.start && may_alias(write, other);
    const Group *a = group_of[&write], *b = group_of[&other];
    if (asks_isl && a && b && a->size * b->size >= FEWEST_PAIRS_AS_ONE &&
        evolution.is_fixed(write.start)) {
        auto [answer, is_new] = answers.insert({{a, b}, std::nullopt});
        if (is_new && may_alias(a->hull, b->hull))
            answer->second = prove_independent(evolution, loop, a->hull, b->hull);
        if (answer->second)
            return answer->second;
    }
    if (asks_isl && ++questions > MOST_PAIRS)
        return {};
    return prove_apart(evolution, loop, write, other,
                       is_fixed_load(evolution, other) ? Pairs::any : Pairs::different);
}

} // namespace offload
