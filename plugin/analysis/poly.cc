// Polynomial arithmetic.
#include "analysis/poly.h"

namespace offload {

Poly::Poly(int64_t constant)
{
    add_term({}, constant);
}

Poly Poly::of_atom(int atom)
{
    Poly poly;
    poly.add_term({atom}, 1);
    return poly;
}

void Poly::add_term(const Monomial &monomial, int64_t factor)
{
    int64_t &sum = terms[monomial];
    sum = (int64_t)((uint64_t)sum + factor);
    if (!sum)
        terms.erase(monomial);
}

int64_t Poly::constant_term() const
{
    auto found = terms.find({});
    return found == terms.end() ? 0 : found->second;
}

std::optional<int64_t> Poly::as_constant() const
{
    if (terms.size() > terms.count({}))
        return {};
    return constant_term();
}

std::optional<int> Poly::as_atom() const
{
    if (terms.size() != 1 || terms.begin()->first.size() != 1 || terms.begin()->second != 1)
        return {};
    return terms.begin()->first[0];
}

std::set<int> Poly::atoms() const
{
    std::set<int> all;
    for (const auto &[monomial, factor] : terms)
        all.insert(monomial.begin(), monomial.end());
    return all;
}

int64_t Poly::content() const
{
    uint64_t divisor = 0;
    for (const auto &[monomial, factor] : terms)
        divisor = std::gcd(divisor, absu_hwi(factor));
    return (int64_t)std::min<uint64_t>(divisor, INT64_MAX / 2 + 1);
}

Poly Poly::coefficient(int atom) const
{
    Poly result;
    for (const auto &[monomial, factor] : terms)
        if (std::count(monomial.begin(), monomial.end(), atom) == 1) {
            Monomial rest = monomial;
            rest.erase(std::find(rest.begin(), rest.end(), atom));
            result.add_term(rest, factor);
        }
    return result;
}

static bool by_degree(const std::pair<const Monomial, int64_t> &a,
                      const std::pair<const Monomial, int64_t> &b)
{
    return a.first.size() != b.first.size() ? a.first.size() < b.first.size() : a.first < b.first;
}

std::pair<Poly, Poly> Poly::divide(const Poly &divisor) const
{
    const auto &[lead, lead_factor] =
        *std::max_element(divisor.terms.begin(), divisor.terms.end(), by_degree);
    Poly quotient, remainder, rest = *this;
    while (!rest.terms.empty()) {
        auto [monomial, factor] =
            *std::max_element(rest.terms.begin(), rest.terms.end(), by_degree);
        Poly step;
        if (factor != INT64_MIN && factor % lead_factor == 0 &&
            std::includes(monomial.begin(), monomial.end(), lead.begin(), lead.end())) {
            Monomial others;
            std::set_difference(monomial.begin(), monomial.end(), lead.begin(), lead.end(),
                                back_inserter(others));
            step.add_term(others, factor / lead_factor);
            quotient = quotient + step;
            rest = rest - step * divisor;
        } else {
            remainder.add_term(monomial, factor);
            rest.terms.erase(monomial);
        }
    }
    return {quotient.assuming(facts), remainder.assuming(facts)};
}

Poly Poly::assuming(const std::set<int> &more) const
{
    Poly result = *this;
    result.facts.insert(more.begin(), more.end());
    return result;
}

Poly operator+(const Poly &a, const Poly &b)
{
    Poly sum = a.assuming(b.facts);
    for (const auto &[monomial, factor] : b.terms)
        sum.add_term(monomial, factor);
    return sum;
}

Poly operator*(const Poly &a, const Poly &b)
{
    Poly product = Poly().assuming(a.facts).assuming(b.facts);
    for (const auto &[left, x] : a.terms)
        for (const auto &[right, y] : b.terms) {
            Monomial both;
            std::merge(left.begin(), left.end(), right.begin(), right.end(), back_inserter(both));
            product.add_term(both, (int64_t)((uint64_t)x * y));
        }
    return product;
}

} // namespace offload
