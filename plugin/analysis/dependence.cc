// The dependence test.
//
// A flat offset such as 8*i*n + 8*j is not affine.  Dividing by the stride 8*n splits it into the
// subscript i and the remainder 8*j.  If all remainders lie within one stride of each other, which
// the runtime checks, two offsets meet only where their subscripts are equal.  What is left is
// affine, and isl decides it.  Each product of atoms is a free variable to isl, which loses nothing
// that matters and is sound.
#include "analysis/dependence.h"

namespace offload {
namespace {

// A system of constraints on two iterations.  Side 0 is a's, and side 1 is b's.
class System {
public:
    System(Evolution &evolution, const Loop *loop) : evolution(evolution), loop(loop) {}

    string text(const Poly &poly, int side)
    {
        string sum = "0";
        for (const auto &[monomial, factor] : poly.terms) {
            bool differs = any_of(monomial, [&](int atom) {
                return evolution.varies_with(Poly::of_atom(atom), loop);
            });
            sum += format(" + %" PRId64, factor) +
                   (monomial.empty() ? "" : "*" + variable(monomial, differs ? side : 0, side));
        }
        return sum;
    }

    void require(const string &constraint) { constraints += " and " + constraint; }

    bool is_empty() const
    {
        static isl_ctx *context = isl_ctx_alloc();
        string names;
        for (size_t k = 0; k < variables.size(); k++)
            names += format(k ? ", x%zu" : "x%zu", k);
        isl_set *set = isl_set_read_from_str(
            context, ("{ [" + names + "] : 0 = 0" + constraints + " }").c_str());
        bool empty = isl_set_is_empty(set) == isl_bool_true;
        isl_set_free(set);
        return empty;
    }

private:
    Evolution &evolution;
    const Loop *loop;
    std::map<std::pair<Monomial, int>, size_t> variables;
    string constraints;

    string variable(const Monomial &monomial, int copy, int side)
    {
        auto [entry, fresh] = variables.insert({{monomial, copy}, variables.size()});
        string name = format("x%zu", entry->second);
        if (fresh && monomial.size() == 1)
            add_bounds(evolution.atom(monomial[0]), name, side);
        return name;
    }

    void add_bounds(const Atom &atom, const string &name, int side)
    {
        if (atom.kind == Atom::index) {
            const Count &count = evolution.count(atom.loop);
            require(text(count.first, side) + " <= " + name);
            if (count.known)
                require(name + " <= " + text(count.last, side));
        } else if (atom.kind == Atom::unknown && atom.value && atom.value->op == Op::subscript &&
                   atom.value->size) {
            require(format("0 <= %s < %" PRId64, name.c_str(), atom.value->size));
        } else if (atom.kind == Atom::operation && atom.b.as_constant() > 0) {
            int64_t limit = *atom.b.as_constant();
            if (atom.op == OFFLOAD_MASK || atom.op == OFFLOAD_REMAINDER)
                require(format("%" PRId64 " <= %s <= %" PRId64,
                               atom.op == OFFLOAD_MASK ? 0 : 1 - limit, name.c_str(),
                               limit - (atom.op != OFFLOAD_MASK)));
        }
    }
};

int degree(const Poly &poly)
{
    size_t most = 0;
    for (const auto &[monomial, factor] : poly.terms)
        most = std::max(most, monomial.size());
    return (int)most;
}

// The largest stride that is not a constant, among those of the atoms that vary with the loop.
std::optional<Poly> symbolic_stride(Evolution &evolution, const Loop *loop, const Poly &a,
                                    const Poly &b)
{
    std::optional<Poly> best;
    for (const Poly *offset : {&a, &b})
        for (int atom : offset->atoms()) {
            Poly stride = offset->coefficient(atom);
            if (evolution.atom(atom).varies_with.empty() || !degree(stride) ||
                !evolution.is_fixed(stride) ||
                (!evolution.varies_with(Poly::of_atom(atom), loop) &&
                 a.coefficient(atom) == b.coefficient(atom)))
                continue;
            if (!best || degree(stride) > degree(*best) ||
                (degree(stride) == degree(*best) && stride.content() < best->content()))
                best = stride;
        }
    return best;
}

// A polynomial whose interval holds a - b, taken in different iterations.
Poly spread(Evolution &evolution, const Loop *loop, const Poly &a, const Poly &b)
{
    Poly own;
    for (const auto &[monomial, factor] : b.terms)
        if (any_of(monomial,
                   [&](int atom) { return evolution.varies_with(Poly::of_atom(atom), loop); }))
            own.add_term(monomial, factor);
    // An operation is an atom of its own, which keeps the two sides from cancelling.
    return a - (b - own) - (own == 0 ? own : evolution.apply(OFFLOAD_ADD, own));
}

std::optional<Conditions> prove_by_offsets(Evolution &evolution, const Loop *loop, const Access &a,
                                           const Access &b)
{
    if (evolution.is_from_data(a.width) || evolution.is_from_data(b.width))
        return {};
    System system(evolution, loop);
    Conditions conditions;
    Poly rest_a = a.offset, rest_b = b.offset;
    for (int round = 0; auto stride = symbolic_stride(evolution, loop, rest_a, rest_b); round++) {
        auto [subscript_a, remainder_a] = rest_a.divide(*stride);
        auto [subscript_b, remainder_b] = rest_b.divide(*stride);
        if (round > 8)
            return {};
        system.require(system.text(subscript_a, 0) + " = " + system.text(subscript_b, 1));
        Poly room = evolution.apply(OFFLOAD_GREATER, *stride, -*stride);
        conditions.not_negative.push_back(room - a.width -
                                          spread(evolution, loop, remainder_a, remainder_b));
        conditions.not_negative.push_back(room - b.width -
                                          spread(evolution, loop, remainder_b, remainder_a));
        rest_a = remainder_a;
        rest_b = remainder_b;
    }
    system.require(system.text(rest_a, 0) + " < " + system.text(rest_b + b.width, 1));
    system.require(system.text(rest_b, 1) + " < " + system.text(rest_a + a.width, 0));
    system.require(system.text(evolution.index(loop), 0) +
                   " != " + system.text(evolution.index(loop), 1));
    if (!system.is_empty())
        return {};
    for (const Access *access : {&a, &b})
        conditions.add_facts(evolution, access->offset + access->width + evolution.index(loop));
    // A condition on data could never be confirmed.
    if (any_of(conditions.not_negative, [&](const Poly &poly) {
            return evolution.is_from_data(poly) || (poly.as_constant() && poly.as_constant() < 0);
        }))
        return {};
    return conditions;
}

} // namespace

void Conditions::add(const Conditions &more)
{
    for (const Poly &poly : more.not_negative)
        if (!contains(not_negative, poly))
            not_negative.push_back(poly);
    disjoint.insert(disjoint.end(), more.disjoint.begin(), more.disjoint.end());
}

void Conditions::add_facts(const Evolution &evolution, const Poly &poly)
{
    for (int fact : poly.facts)
        if (!(evolution.fact(fact).as_constant() >= 0))
            add({{evolution.fact(fact)}, {}});
}

std::optional<Conditions> prove_independent(Evolution &evolution, const Loop *loop, const Access &a,
                                            const Access &b)
{
    if ((!a.writes() && !b.writes()) || !may_alias(a, b))
        return Conditions();
    if (a.start == b.start && !evolution.varies_with(a.start, loop))
        return prove_by_offsets(evolution, loop, a, b);
    if (a.start == b.start || a.is_local() || b.is_local())
        return {};
    return Conditions{{}, {{a, b}}};
}

std::optional<int64_t> certain_distance(Evolution &evolution, const Loop *loop, const Access &a,
                                        const Access &b)
{
    enum { NEAR = 4 }; // how far the inner loops may be shifted, in their own iterations
    if (a.start != b.start || !evolution.is_fixed(a.start) || evolution.is_from_data(a.offset) ||
        a.block()->loop != b.block()->loop)
        return {};
    Poly stride = a.offset.coefficient(*evolution.index(loop).as_atom()),
         difference = b.offset - a.offset;
    if (stride == 0 || !evolution.is_fixed(stride) || !evolution.is_fixed(difference))
        return {};
    const Loop *inner = a.block()->loop;
    Poly inner_stride = inner == loop ? 0 : a.offset.coefficient(*evolution.index(inner).as_atom());
    auto inner_trips = evolution.count(inner).trips().as_constant();
    for (int shift = -NEAR; shift <= NEAR; shift++) {
        auto [distance, rest] = (difference - inner_stride * shift).divide(stride);
        if (rest == 0 && distance.as_constant().value_or(0) != 0 &&
            (inner == loop || abs(shift) < inner_trips.value_or(NEAR)))
            return std::abs(*distance.as_constant());
    }
    return {};
}

} // namespace offload
