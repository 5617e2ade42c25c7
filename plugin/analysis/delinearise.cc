#include "analysis/delinearise.h"

namespace offload {
namespace {

int degree(const Poly &poly)
{
    size_t most = 0;
    for (const auto &[monomial, factor] : poly.terms)
        most = std::max(most, monomial.size());
    return (int)most;
}

// Whether the stride is what a loop with a constant stride covers.
bool is_length(ScalarEvolution &evolution, const Poly &stride, const Poly &offset)
{
    return any_of(offset.atoms(), [&](int number) {
        const Atom &atom = evolution.atom(number);
        return atom.kind == Atom::index && offset.coefficient(number).as_constant() &&
               evolution.count(atom.loop).trips().atoms() == stride.atoms();
    });
}

// As the stride of a diagonal is to that of a row.
bool is_near(int64_t stride, int64_t row)
{
    enum { FEWEST_COLUMNS = 16 };
    return row > 0 && stride > 0 && std::abs(stride - row) <= row / FEWEST_COLUMNS;
}

// Whether every term lowers the offset.  A loop that counts down by one has a negated index.
bool only_falls(ScalarEvolution &evolution, const Poly &poly)
{
    return poly != 0 && all_of(poly.terms, [&](const auto &term) {
               const Atom *atom = term.first.size() == 1 ? &evolution.atom(term.first[0]) : nullptr;
               bool negated = false;
               if (atom && atom->kind == Atom::index) {
                   const Count &count = evolution.count(atom->loop);
                   negated =
                       count.first != 0 && (count.relation == GT_EXPR || count.relation == GE_EXPR);
               }
               return (term.second < 0) != negated;
           });
}

} // namespace

std::optional<Poly> symbolic_stride(ScalarEvolution &evolution, const Loop *loop, const Poly &a,
                                    const Poly &b)
{
    std::optional<Poly> best;
    std::tuple<int, bool, int> best_rank;
    for (const Poly *offset : {&a, &b})
        for (int atom : offset->atoms()) {
            Poly stride = offset->coefficient(atom);
            if (evolution.atom(atom).varies_with.empty() || !degree(stride) ||
                !evolution.is_fixed(stride) ||
                (!evolution.varies_with(Poly::of_atom(atom), loop) &&
                 a.coefficient(atom) == b.coefficient(atom) && (a - b).divide(stride).first == 0))
                continue;
            // Of two unrelated strides, the length of a loop is likely to be that of a row, and
            // else the outer loop's to be the longer.
            const Atom &own = evolution.atom(atom);
            bool is_unrelated = best && stride.atoms() != best->atoms();
            std::tuple rank = {degree(stride), !is_length(evolution, stride, a + b * 3),
                               own.kind == Atom::index ? -own.loop->depth : 0};
            if (!best || degree(stride) > degree(*best) ||
                (degree(stride) == degree(*best) &&
                 (is_unrelated ? rank > best_rank : stride.content() < best->content()))) {
                best = stride;
                best_rank = rank;
            }
        }
    return best;
}

std::optional<Poly> constant_stride(ScalarEvolution &evolution, const Value *base, const Poly &a,
                                    const Poly &b)
{
    std::map<int64_t, size_t> strides;
    for (const Poly *offset : {&a, &b})
        for (const auto &[monomial, factor] : offset->terms)
            if (monomial.size() == 1 && factor != INT64_MIN &&
                (evolution.atom(monomial[0]).kind == Atom::index ||
                 !evolution.is_from_data(Poly::of_atom(monomial[0]))))
                strides[std::abs(factor)] =
                    std::max(strides[std::abs(factor)], offset->atoms().size());
    if (strides.size() < 2)
        return {};
    auto row = strides.rbegin();
    for (tree type = base->op == Op::input && base->node ? TREE_TYPE(base->node) : void_type_node;
         TREE_TYPE(type) && TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE; type = TREE_TYPE(type))
        if (is_near(row->first, int_size_in_bytes(TREE_TYPE(type))))
            return int_size_in_bytes(TREE_TYPE(type));
    for (auto other = row; other != strides.rend(); ++other)
        if (is_near(strides.rbegin()->first, other->first) && other->second >= row->second)
            row = other;
    return row->first;
}

bool is_block_within(ScalarEvolution &evolution, const Poly &stride, const Poly &row,
                     const Poly &offset)
{
    enum { FEWEST_ELEMENTS = 16 };
    return row.content() / FEWEST_ELEMENTS >= stride.content() &&
           any_of(offset.atoms(), [&](int number) {
               const Atom &atom = evolution.atom(number);
               const Count *count =
                   atom.kind == Atom::index ? &evolution.count(atom.loop) : nullptr;
               return count && count->known &&
                      evolution.progression(count->counter, atom.loop)->step.atoms() ==
                          stride.atoms();
           });
}

std::pair<Poly, Poly> split(ScalarEvolution &evolution, const Poly &offset, const Poly &stride)
{
    auto [subscript, rest] = offset.divide(stride);
    const Poly left = rest.variable_part();
    for (const auto &[monomial, factor] : left.terms)
        if (factor != INT64_MIN && is_near(std::abs(factor), stride.as_constant().value_or(0))) {
            Poly diagonal;
            diagonal.add_term(monomial, factor > 0 ? 1 : -1);
            subscript = subscript + diagonal;
            rest = rest - diagonal * stride;
        }
    int64_t rows = 0;
    if (auto size = stride.as_constant())
        rows = rest.constant_term() / *size + rest.constant_term() % *size / (*size / 2 + 1);
    if (only_falls(evolution, rest - stride * rows))
        rows--; // a[i*n + n-1] ends row i
    return {subscript + rows, rest - stride * rows};
}

Poly spread(ScalarEvolution &evolution, const Loop *loop, const Poly &a, const Poly &b)
{
    Poly own;
    for (const auto &[monomial, factor] : b.terms)
        if (any_of(monomial,
                   [&](int atom) { return evolution.varies_with(Poly::of_atom(atom), loop); }))
            own.add_term(monomial, factor);
    // An operation is an atom of its own, which keeps the two sides from cancelling.
    return a - (b - own) - (own == 0 ? own : evolution.apply(OFFLOAD_ADD, own));
}

bool is_free_stride(ScalarEvolution &evolution, const Access &access, const Poly &stride)
{
    std::set<int> in_bounds;
    std::function<void(const Poly &)> collect = [&](const Poly &bound) {
        for (int number : bound.atoms())
            if (in_bounds.insert(number).second && evolution.atom(number).op == OFFLOAD_LESSER)
                collect(evolution.atom(number).a);
    };
    for (const Loop *loop = access.block()->loop; loop; loop = loop->parent)
        collect(evolution.count(loop).last);
    return in_bounds.empty() || any_of(stride.atoms(), [&](int number) {
               const Atom &atom = evolution.atom(number);
               return atom.kind == Atom::input && !in_bounds.count(number) && atom.value->node &&
                      TREE_CODE(atom.value->node) == SSA_NAME && SSA_NAME_VAR(atom.value->node) &&
                      !DECL_ARTIFICIAL(SSA_NAME_VAR(atom.value->node));
           });
}

} // namespace offload
