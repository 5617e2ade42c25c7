// Turns polynomials into linear constraints, with what is known of their atoms.
#ifndef OFFLOAD_ITERATION_SYSTEM_H
#define OFFLOAD_ITERATION_SYSTEM_H

#include "analysis/constraints.h"
#include "analysis/scalar_evolution.h"

namespace offload {

// A system of constraints on two iterations.  Side 0 is a's, and side 1 is b's.
class System {
public:
    System(ScalarEvolution &evolution, const Loop *loop) : evolution(evolution), loop(loop) {}

    Linear linear(const Poly &poly, int side)
    {
        Linear sum;
        for (const auto &[monomial, factor] : poly.terms) {
            bool differs = any_of(monomial, [&](int atom) {
                return evolution.varies_with(Poly::of_atom(atom), loop);
            });
            sum.emplace_back(monomial.empty() ? 0 : variable(monomial, differs ? side : 0, side),
                             factor);
        }
        return sum;
    }

    void require(const Constraint &constraint) { constraints.all.push_back(constraint); }

    void require_either(const Constraint &one, const Constraint &other)
    {
        constraints.alternatives.emplace_back(one, other);
    }

    bool is_empty() const { return constraints.has_no_solution(); }

private:
    ScalarEvolution &evolution;
    const Loop *loop;
    std::map<std::pair<Monomial, int>, int> variables;
    std::map<tree, int> host_variables;
    Constraints constraints;

    int new_variable() { return ++constraints.variable_count; }
    static Linear just(int variable) { return {{variable, 1}}; }
    static Linear constant(int64_t value) { return {{0, value}}; }

    int variable(const Monomial &monomial, int copy, int side)
    {
        int &number = variables[{monomial, copy}];
        if (number)
            return number;
        number = new_variable();
        if (monomial.size() == 1)
            add_bounds(evolution.atom(monomial[0]), number, side);
        return number;
    }

    // The host computes the start of `for (i = k + 1; ...)` before the loop, so that it and k are
    // two inputs.  This follows such sums back.
    int host_variable(tree name)
    {
        enum { MOST = 24 };
        if (host_variables.count(name))
            return host_variables[name];
        int own = host_variables[name] = new_variable();
        auto *origin = safe_dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
        if (!origin || host_variables.size() > MOST || !is_integer(TREE_TYPE(name)) ||
            TREE_CODE(gimple_assign_rhs1(origin)) != SSA_NAME)
            return own;
        tree_code code = gimple_assign_rhs_code(origin);
        tree from = gimple_assign_rhs1(origin), amount = gimple_assign_rhs2(origin);
        if (code == SSA_NAME)
            require({just(own), EQ_EXPR, just(host_variable(from))});
        else if (code == PLUS_EXPR && TYPE_OVERFLOW_UNDEFINED(TREE_TYPE(name)) &&
                 tree_fits_shwi_p(amount))
            require({just(own), EQ_EXPR, {{host_variable(from), 1}, {0, tree_to_shwi(amount)}}});
        return own;
    }

    void require_within(int64_t least, int number, int64_t most)
    {
        require({constant(least), LE_EXPR, just(number)});
        require({just(number), LE_EXPR, constant(most)});
    }

    void add_extreme(const Atom &atom, const Linear &own, int side)
    {
        Linear a = linear(atom.a, side), b = linear(atom.b, side);
        for (const Linear &operand : {a, b})
            require(atom.op == OFFLOAD_LESSER ? Constraint{own, LE_EXPR, operand}
                                              : Constraint{operand, LE_EXPR, own});
        require_either({own, EQ_EXPR, a}, {own, EQ_EXPR, b});
    }

    void add_bounds(const Atom &atom, int number, int side)
    {
        if (atom.kind == Atom::index) {
            const Count &count = evolution.count(atom.loop);
            require({linear(count.first, side), LE_EXPR, just(number)});
            if (count.known)
                require({just(number), LE_EXPR, linear(count.last, side)});
        } else if (atom.kind == Atom::input && atom.value->node &&
                   TREE_CODE(atom.value->node) == SSA_NAME) {
            require({just(number), EQ_EXPR, just(host_variable(atom.value->node))});
        } else if (atom.kind == Atom::unknown && atom.value && atom.value->op == Op::subscript &&
                   atom.value->size) {
            require_within(0, number, atom.value->size - 1);
        } else if (atom.kind == Atom::operation &&
                   (atom.op == OFFLOAD_LESSER || atom.op == OFFLOAD_GREATER)) {
            add_extreme(atom, just(number), side);
        } else if (atom.kind == Atom::operation && atom.b.as_constant() > 0) {
            int64_t limit = *atom.b.as_constant();
            if (atom.op == OFFLOAD_MASK || atom.op == OFFLOAD_REMAINDER)
                require_within(atom.op == OFFLOAD_MASK ? 0 : 1 - limit, number,
                               limit - (atom.op != OFFLOAD_MASK));
            // The parity of a red-black sweep.  A power of two survives any wrapping.
            int64_t modulus = atom.op == OFFLOAD_REMAINDER                   ? limit
                              : atom.op == OFFLOAD_MASK && limit < INT32_MAX ? limit + 1
                                                                             : 0;
            if (pow2p_hwi(modulus))
                require({linear(atom.a, side), EQ_EXPR, {{number, 1}, {new_variable(), modulus}}});
        }
    }
};

} // namespace offload

#endif
