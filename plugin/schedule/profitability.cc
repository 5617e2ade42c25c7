// Whether a found loop is large enough to gain from being a region.
#include "support/runtime.h"
#include "ir/graph.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum {
    LIBRARY_CALL = 20, // operations
    OWN_CALL = 100,
    TRACK = 100, // an atomic operation that mostly misses the cache
    TRIPS_FROM_DATA = 16,
    FEWEST_INTERCHANGED = 4096, // as written, a nest with shorter rows runs in vector registers
    FEWEST_POINTS = 64,         // with fewer, the loops inside keep more threads busy,
    LONG_ITERATION = 1 << 20    // if each iteration has this many operations
};

int64_t own_operations(const Loop *loop)
{
    int64_t operations = 1;
    for (const Block *block : loop->blocks)
        for (const Value *value : block->values)
            if (block->loop == loop && value->op != Op::phi && value->op != Op::convert)
                operations += value->op == Op::call      ? OWN_CALL
                              : value->op == Op::track   ? TRACK
                              : value->op == Op::library ? LIBRARY_CALL
                                                         : 1;
    return operations;
}

// Builds unsigned expressions.  One that wraps only costs time.
class Estimate {
public:
    explicit Estimate(Region &region) : region(region), evolution(region.evolution) {}

    tree work()
    {
        tree all = combine(MULT_EXPR, expression(evolution.count(region.loop).trips()),
                           expression(work_of_iteration(evolution, region.loop)));
        return all ? all
                   : number(OFFLOAD_LEAST_WORK); // so that the runtime, which does know, is asked
    }

private:
    Region &region;
    Evolution &evolution;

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
            (value->block == region.loop->header && !region.interchanged) ||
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

// Each trip of a loop without inner ones touches another element of an array that is small.
bool walks_small_array(Region &region)
{
    int index = *region.evolution.index(region.loop).as_atom();
    return region.loop->children.empty() && any_of(region.accesses, [&](const Access &access) {
               int64_t stride = access.offset.coefficient(index).as_constant().value_or(0);
               return stride && object_size(access.base) &&
                      always_passes(region.loop, {access.block()}) &&
                      object_size(access.base) / std::abs(stride) <
                          OFFLOAD_LEAST_WORK / own_operations(region.loop);
           });
}

} // namespace

Poly work_of_iteration(Evolution &evolution, const Loop *loop)
{
    Poly work = own_operations(loop);
    for (const Loop *child : loop->children) {
        const Count &count = evolution.count(child);
        bool known = count.known && !evolution.is_from_data(count.trips());
        work = work +
               work_of_iteration(evolution, child) *
                   (known ? evolution.apply(OFFLOAD_GREATER, count.trips(), 0) : TRIPS_FROM_DATA);
    }
    return work;
}

tree estimate_work(Region &region)
{
    return Estimate(region).work();
}

Outcome check_worth(Region &region)
{
    const Count &count = region.evolution.count(region.loop);
    const Directive *directive = region.source.directive;
    if (region.is_marked() || (directive && !directive->precedes_for) || region.is_part_of_range ||
        !count.known)
        return {};
    auto work = (count.trips() * work_of_iteration(region.evolution, region.loop)).as_constant();
    if ((work && work < OFFLOAD_LEAST_WORK) || walks_small_array(region))
        return Problem{region.source.location, "it has too little work to gain from threads"};
    return {};
}

std::optional<Poly> breadth_condition(Region &region)
{
    Evolution &evolution = region.evolution;
    const Variant &variant = region.variants[0];
    Poly trips = evolution.count(region.loop).trips();
    if (region.interchanged && !region.source.directive)
        return trips - FEWEST_INTERCHANGED;
    if (region.is_part_of_range || variant.flat.size() > 1 || variant.team.empty() ||
        trips.as_constant() >= FEWEST_POINTS)
        return {};
    return evolution.apply(OFFLOAD_GREATER, trips - FEWEST_POINTS,
                           Poly(LONG_ITERATION) - work_of_iteration(evolution, region.loop));
}

} // namespace offload
