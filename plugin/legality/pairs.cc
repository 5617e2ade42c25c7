// Where two large groups of accesses are apart as wholes, so are all their members.
#include "legality/pairs.h"

#include "ir/alias.h"
#include "ir/library.h"

namespace offload {

enum { MOST_PAIRS = 10000 };       // that isl is asked about
enum { FEWEST_PAIRS_AS_ONE = 17 }; // a whole may need conditions that its parts do not

bool is_fixed_load(ScalarEvolution &evolution, const Access &access)
{
    return access.value->op == Op::load && evolution.fixed_load(access.value);
}

// Whether the value takes numbers from a counter that all of the loop only adds to in this way.
static bool is_ticket(ScalarEvolution &evolution, const Value *value)
{
    auto draws = [&](const Value *other) {
        return other->op == Op::library &&
               (other->library->device_name == "c_fetch_add" ||
                other->library->device_name == "c_add_fetch") &&
               other->library == value->library && other->args[0] == value->args[0] &&
               as_integer(other->args[1]) > 0 && other->args[1] == value->args[1];
    };
    return draws(value) && TYPE_PRECISION(value->type) >= 32 &&
           evolution.is_fixed(evolution.at(value->args[0], value->block)) &&
           all_of(evolution.function.values(), [&](Value *other) {
               return other->op != Op::call &&
                      (!is_atomic(other) || draws(other) ||
                       are_distinct_objects(place_of(other->args[0]).base,
                                            place_of(value->args[0]).base));
           });
}

// In `queue[atomic_fetch_add(&length, 1)] = x`, no two iterations get the same place.
static bool have_own_places(ScalarEvolution &evolution, const Access &a, const Access &b)
{
    auto distance = (b.offset - a.offset).as_constant();
    if (a.start != b.start || !evolution.is_fixed(a.start) || !distance || !a.width.as_constant() ||
        !b.width.as_constant())
        return false;
    return any_of(a.offset.atoms(), [&](int number) {
        const Atom *atom = &evolution.atom(number);
        if (atom->op == OFFLOAD_WRAP && std::abs(atom->number) >= 32 && atom->a.as_atom())
            atom = &evolution.atom(*atom->a.as_atom());
        auto stride = a.offset.coefficient(number).as_constant();
        return stride && atom->kind == Atom::unknown && atom->value &&
               is_ticket(evolution, atom->value) &&
               evolution.is_fixed(a.offset - Poly::of_atom(number) * *stride) &&
               std::max(*a.width.as_constant() - *distance, *b.width.as_constant() + *distance) <=
                   std::abs(*stride) * *as_integer(atom->value->args[1]);
    });
}

// How many iterations' strides its constant offset spans.  A group wider than one could not be
// apart.
static int64_t strides_ahead(ScalarEvolution &evolution, const Loop *loop, const Access &access)
{
    int64_t stride =
        access.offset.coefficient(*evolution.index(loop).as_atom()).as_constant().value_or(0);
    int64_t constant = access.offset.constant_term();
    return stride ? constant / stride - (constant % stride < 0) : 0;
}

PairProver::PairProver(ScalarEvolution &evolution, const Loop *loop,
                       const vector<const Access *> &accesses)
    : evolution(evolution), loop(loop)
{
    std::map<std::tuple<Poly, Poly, int64_t, const Loop *>, Group *> by_shape;
    for (const Access *access : accesses) {
        if (!access->width.as_constant() || is_fixed_load(evolution, *access))
            continue;
        Group *&group = by_shape[{access->start, access->offset.variable_part(),
                                  strides_ahead(evolution, loop, *access), access->block()->loop}];
        if (!group)
            group = &groups.emplace_back(Group{*access, *access->value});
        Access &hull = group->hull;
        hull.value = &group->stand_in;
        hull.value->members.clear();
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

std::optional<Conditions> PairProver::prove_groups(const Access &write, const Access &other)
{
    const Group *a = group_of[&write], *b = group_of[&other];
    if (!a || !b || a->size * b->size < FEWEST_PAIRS_AS_ONE || !evolution.is_fixed(write.start))
        return {};
    auto [answer, is_new] = answers.insert({{a, b}, std::nullopt});
    if (is_new)
        answer->second = prove_independent(evolution, loop, a->hull, b->hull);
    return answer->second;
}

std::optional<Conditions> PairProver::prove(const Access &write, const Access &other, Aim aim)
{
    if (have_own_places(evolution, write, other))
        return Conditions();
    if (write.start == other.start && may_alias(write, other)) { // a question for isl
        if (auto proof = prove_groups(write, other))
            return proof;
        if (++questions > MOST_PAIRS)
            return {};
    }
    if (aim == Aim::independent)
        return prove_independent(evolution, loop, write, other);
    return prove_apart(evolution, loop, write, other,
                       is_fixed_load(evolution, other) ? Pairs::any : Pairs::different);
}

void PairProver::foresee(const Access &write, const Access &other)
{
    if (may_alias(write, other))
        questions += write.start == other.start
                         ? !prove_groups(write, other)
                         : !evolution.is_fixed(write.start) || !evolution.is_fixed(other.start);
}

bool PairProver::has_given_up() const
{
    return questions > MOST_PAIRS;
}

MaybeDiagnostic check_pairs(const Nest &nest)
{
    vector<const Access *> writes, all;
    for (const Access &access : nest.accesses())
        if (nest.loop()->contains(access.value) && !access.is_local()) {
            all.push_back(&access);
            if (access.writes())
                writes.push_back(&access);
        }
    if (writes.size() * all.size() <= MOST_PAIRS)
        return {};
    PairProver prover(nest.evolution(), nest.loop(), all);
    for (const Access *write : writes) {
        for (const Access *other : all)
            prover.foresee(*write, *other);
        if (prover.has_given_up())
            return Diagnostic{
                nest.request.source.location,
                format("proving it parallel would compare more than %d pairs of accesses",
                       MOST_PAIRS),
                "put " + quoted("#pragma offload") + " before it"};
    }
    return {};
}

} // namespace offload
