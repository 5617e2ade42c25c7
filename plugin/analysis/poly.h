// Polynomials with 64-bit coefficients, which wrap.  Their variables, atoms, are numbers that an
// ScalarEvolution hands out and explains.
#ifndef OFFLOAD_POLY_H
#define OFFLOAD_POLY_H

#include "support/support.h"

namespace offload {

using Monomial = vector<int>; // atoms, sorted

class Poly {
public:
    std::map<Monomial, int64_t> terms; // none is zero

    // What was assumed in deriving this, mostly that nothing wraps.  Each is the number of a
    // polynomial that must not be negative.  Comparisons ignore them.
    std::set<int> facts;

    Poly(int64_t constant = 0); // NOLINT(google-explicit-constructor)
    static Poly of_atom(int atom);

    std::optional<int64_t> as_constant() const;
    int64_t constant_term() const;
    Poly variable_part() const { return *this - constant_term(); }
    std::optional<int> as_atom() const;
    std::set<int> atoms() const;

    // The greatest common divisor of the coefficients, or 0 if there are none.
    int64_t content() const;

    // What multiplies the atom in the terms that hold it once.
    Poly coefficient(int atom) const;

    // this = first * divisor + second, with as much in the first as the divisor's leading term
    // divides.
    std::pair<Poly, Poly> divide(const Poly &divisor) const;

    Poly assuming(const std::set<int> &more) const;

    friend Poly operator+(const Poly &a, const Poly &b);
    friend Poly operator*(const Poly &a, const Poly &b);
    friend Poly operator-(const Poly &a, const Poly &b) { return a + b * -1; }
    Poly operator-() const { return *this * -1; }
    bool operator==(const Poly &other) const { return terms == other.terms; }
    bool operator!=(const Poly &other) const { return terms != other.terms; }
    bool operator<(const Poly &other) const { return terms < other.terms; }

    void add_term(const Monomial &monomial, int64_t factor);
};

} // namespace offload

#endif
