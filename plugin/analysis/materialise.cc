// Each atom of a polynomial becomes the operation that it stands for.
#include "analysis/materialise.h"

#include "ir/sources.h"

namespace offload {

static const std::map<offload_operator, tree_code> codes_of_operators = {
    {OFFLOAD_LESSER, MIN_EXPR},       {OFFLOAD_GREATER, MAX_EXPR},
    {OFFLOAD_DIVIDE, TRUNC_DIV_EXPR}, {OFFLOAD_REMAINDER, TRUNC_MOD_EXPR},
    {OFFLOAD_MASK, BIT_AND_EXPR},     {OFFLOAD_SHIFT_RIGHT, RSHIFT_EXPR}};

bool can_materialise(const ScalarEvolution &evolution, const Poly &poly)
{
    return evolution.is_fixed(poly) && all_of(poly.atoms(), [&](int number) {
               const Atom &atom = evolution.atom(number);
               bool divides = atom.op == OFFLOAD_DIVIDE || atom.op == OFFLOAD_REMAINDER;
               if (atom.kind != Atom::operation)
                   return !is_real(atom.value->type) && can_materialise(evolution, atom.a);
               return (atom.op == OFFLOAD_WRAP || codes_of_operators.count(atom.op)) &&
                      (!divides || atom.b.as_constant() > 0) &&
                      can_materialise(evolution, atom.a) && can_materialise(evolution, atom.b);
           });
}

static Value *materialise_atom(const ScalarEvolution &evolution, const Inserter &at,
                               const Atom &atom)
{
    if (atom.kind == Atom::input)
        return at.convert(atom.value, wide_type());
    if (atom.kind == Atom::load) {
        const Value *like = atom.value;
        int base = 0;
        for (int number : atom.a.atoms())
            if (const Atom &part = evolution.atom(number);
                part.value && is_pointer(part.value->type))
                base = number + 1;
        Value *start = base ? materialise_atom(evolution, at, evolution.atom(base - 1)) : nullptr;
        Value *rest = materialise(evolution, at, base ? atom.a - Poly::of_atom(base - 1) : atom.a);
        Value *load = evolution.function.copy(like, nullptr);
        load->replacement = nullptr;
        load->args = {
            base ? at.binary(POINTER_PLUS_EXPR, start->args[0], at.convert(rest, size_type()))
                 : at.convert(rest, ptr_type_node)};
        at.insert(load);
        return at.convert(is_pointer(like->type)
                              ? load
                              : at.convert(load, scalar_type(unsigned_type_for(like->type))),
                          wide_type());
    }
    Value *a = materialise(evolution, at, atom.a);
    if (atom.op == OFFLOAD_WRAP)
        return at.convert(
            at.convert(a, build_nonstandard_integer_type(std::abs(atom.number), atom.number > 0)),
            wide_type());
    return at.binary(codes_of_operators.at(atom.op), a, materialise(evolution, at, atom.b));
}

Value *materialise(const ScalarEvolution &evolution, const Inserter &at, const Poly &poly)
{
    Function &function = evolution.function;
    Value *sum = function.integer(wide_type(), poly.constant_term());
    Poly variable = poly.variable_part();
    for (const auto &[monomial, factor] : variable.terms) {
        Value *term = nullptr;
        for (int number : monomial) {
            Value *atom = materialise_atom(evolution, at, evolution.atom(number));
            term = term ? at.binary(MULT_EXPR, term, atom) : atom;
        }
        sum = at.binary(PLUS_EXPR,
                        at.binary(MULT_EXPR, term, function.integer(wide_type(), factor)), sum);
    }
    return sum;
}

static bool is_known_at_start(const Loop *loop, const Value *value)
{
    return !loop->contains(value) || value->block == loop->header;
}

bool can_recompute(ScalarEvolution &evolution, const Loop *loop, Value *value)
{
    enum { MOST_VALUES = 24 }; // those that are shared are computed again for each use
    auto from = sources(value, [&](const Value *v) { return !is_known_at_start(loop, v); });
    return from.size() <= MOST_VALUES && all_of(from, [&](const Value *source) {
               if (is_known_at_start(loop, source))
                   return true;
               if (source->op == Op::load)
                   return object_size(source->args[0]) >= source->size &&
                          evolution.fixed_load(evolution.function.value_with(source->id));
               bool divides = source->code == TRUNC_DIV_EXPR || source->code == TRUNC_MOD_EXPR;
               return source->op > Op::phi && source->op < Op::load &&
                      (!divides || as_integer(source->args[1]) > 0);
           });
}

Value *recompute(Function &function, const Loop *loop, const Inserter &at, Value *value)
{
    if (is_known_at_start(loop, value))
        return value;
    if (value->op == Op::subscript) // that holds only where it was
        return recompute(function, loop, at, value->args[0]);
    Value *copy = function.copy(value, nullptr);
    for (Value *&arg : copy->args)
        arg = recompute(function, loop, at, arg);
    return at.insert(copy);
}

} // namespace offload
