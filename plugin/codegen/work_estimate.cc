// Turns the polynomial for a loop's work into GCC's trees.
#include "codegen/work_estimate.h"

#include "analysis/work.h"
#include "support/runtime.h"

namespace offload {

namespace {

// Builds unsigned expressions.  One that wraps only costs time.
class Estimate {
public:
    explicit Estimate(const Nest &nest) : nest(nest), evolution(nest.evolution()) {}

    tree work()
    {
        tree all = combine(MULT_EXPR, expression(evolution.count(nest.loop()).trips()),
                           expression(work_of_iteration(evolution, nest.loop())));
        return all ? all
                   : number(OFFLOAD_LEAST_WORK); // so that the runtime, which does know, is asked
    }

private:
    const Nest &nest;
    ScalarEvolution &evolution;

    static tree number(int64_t value) { return build_int_cst(size_type(), value); }

    // Null if an operand is.
    static tree combine(tree_code code, tree a, tree b, tree type = size_type())
    {
        return a && b ? fold_convert(size_type(), fold_build2(code, type, fold_convert(type, a),
                                                              fold_convert(type, b)))
                      : NULL_TREE;
    }

    tree expression(const Poly &poly)
    {
        tree sum = number(0);
        for (const auto &[monomial, factor] : poly.terms) {
            tree product = number(factor);
            for (int atom : monomial)
                product = combine(MULT_EXPR, product, atom_expression(evolution.atom(atom)));
            sum = combine(PLUS_EXPR, sum, product);
        }
        return sum;
    }

    // Whether `expression` gives the very value, as an address needs, and not one that is near it.
    bool is_exact(const Poly &poly) const
    {
        return all_of(poly.atoms(), [&](int number) {
            const Atom &atom = evolution.atom(number);
            return atom.kind != Atom::operation ||
                   ((atom.op == OFFLOAD_WRAP || atom.op == OFFLOAD_LESSER ||
                     atom.op == OFFLOAD_GREATER) &&
                    is_exact(atom.a) && is_exact(atom.b));
        });
    }

    // Only what the loop's first test reads anyway, or a variable, is safe to read before it.
    tree load(const Atom &atom)
    {
        const Value *value = atom.value;
        bool safe =
            (value->block == nest.loop()->header && !nest.interchanged) ||
            (object_size(value->args[0]) >= value->size && !DECL_WEAK(object_of(value->args[0])));
        tree address = safe && value->node && is_exact(atom.a) ? expression(atom.a) : NULL_TREE;
        return address ? fold_convert(
                             size_type(),
                             build2(MEM_REF,
                                    build_aligned_type(value->type, value->align * BITS_PER_UNIT),
                                    fold_convert(ptr_type_node, address),
                                    build_int_cst(build_pointer_type(char_type_node), 0)))
                       : NULL_TREE;
    }

    tree operation(const Atom &atom)
    {
        tree a = expression(atom.a), b = expression(atom.b);
        switch (atom.op) {
        case OFFLOAD_ADD:
            return a;
        case OFFLOAD_WRAP:
            return combine(PLUS_EXPR, a, number(0),
                           build_nonstandard_integer_type(std::abs(atom.number), atom.number > 0));
        case OFFLOAD_LESSER:
        case OFFLOAD_GREATER:
            return combine(atom.op == OFFLOAD_LESSER ? MIN_EXPR : MAX_EXPR, a, b, ssizetype);
        case OFFLOAD_DIVIDE:
            return combine(TRUNC_DIV_EXPR, a, combine(MAX_EXPR, b, number(1), ssizetype),
                           ssizetype);
        case OFFLOAD_REMAINDER:
        case OFFLOAD_MASK:
            return combine(RSHIFT_EXPR, b, number(1));
        case OFFLOAD_SHIFT_RIGHT:
            return combine(RSHIFT_EXPR, a, combine(BIT_AND_EXPR, b, number(63)));
        default:
            return NULL_TREE;
        }
    }

    tree atom_expression(const Atom &atom)
    {
        switch (atom.kind) {
        case Atom::input:
            if (atom.value == nest.function.limit)
                return number(INT32_MAX);
            return atom.value->node && !VAR_P(atom.value->node) && !is_real(atom.value->type)
                       ? fold_convert(size_type(), atom.value->node)
                       : NULL_TREE;
        case Atom::load:
            return load(atom);
        case Atom::index: // its mean
            return combine(
                RSHIFT_EXPR,
                expression(evolution.count(atom.loop).first + evolution.count(atom.loop).last),
                number(1), ssizetype);
        case Atom::operation:
            return operation(atom);
        default:
            return NULL_TREE;
        }
    }
};

} // namespace

tree estimate_work(const Nest &nest)
{
    return Estimate(nest).work();
}

} // namespace offload
