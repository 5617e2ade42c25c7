// Values as polynomials.  counting.cc has the loops' counters.
//
// modular(v) equals v modulo the range of v's type; value(v) equals it outright.  Unsigned
// arithmetic stays modular for as long as it can, so that `i + 0xffffffff` comes out as i - 1.
#include "analysis/scalar_evolution.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "support/runtime.h"

namespace offload {
namespace {

enum { MAX_TERMS = 48, MAX_DEGREE = 8, MAX_NESTED_ATOMS = 1000 };

int bits_of(tree type)
{
    return TYPE_PRECISION(type);
}

// The operand of OFFLOAD_WRAP.
int wrap_code(tree type)
{
    return TYPE_UNSIGNED(type) ? bits_of(type) : -bits_of(type);
}

bool holds_all_of(tree wide, tree narrow)
{
    return bits_of(wide) == 64 ||
           (bits_of(wide) > bits_of(narrow) ? TYPE_UNSIGNED(narrow) || !TYPE_UNSIGNED(wide)
                                            : wide == narrow);
}

// Atoms share their operands, but are walked as trees, which may double in size at every step.
bool has_small_tree(const ScalarEvolution &evolution, const Poly &poly, int &budget)
{
    return all_of(poly.terms, [&](const auto &term) {
        return all_of(term.first, [&](int number) {
            const Atom &atom = evolution.atom(number);
            return --budget > 0 && has_small_tree(evolution, atom.a, budget) &&
                   has_small_tree(evolution, atom.b, budget);
        });
    });
}

bool is_manageable(const ScalarEvolution &evolution, const Poly &poly)
{
    int budget = MAX_NESTED_ATOMS;
    return has_small_tree(evolution, poly, budget) && poly.terms.size() <= MAX_TERMS &&
           all_of(poly.terms, [](const auto &term) { return term.first.size() <= MAX_DEGREE; });
}

} // namespace

void ScalarEvolution::refresh()
{
    exact_values.clear();
    modular_values.clear();
    counts.clear();
    writers.reset();
}

Poly ScalarEvolution::intern(Atom atom)
{
    int owner = atom.kind == Atom::load ? 0
                : atom.value            ? atom.value->id
                : atom.loop             ? -atom.loop->header->id
                                        : 0;
    auto [entry, fresh] = atom_numbers.insert(
        {{atom.kind, owner, atom.op, atom.a, atom.b, atom.number}, (int)atoms.size()});
    Poly result = Poly::of_atom(entry->second).assuming(atom.a.facts).assuming(atom.b.facts);
    for (const Poly *operand : {&atom.a, &atom.b})
        for (int inner : operand->atoms()) {
            atom.varies_with.insert(atoms[inner].varies_with.begin(),
                                    atoms[inner].varies_with.end());
            atom.from_data |= atoms[inner].from_data;
        }
    if (fresh)
        atoms.push_back(atom);
    else // the loops that it varies with may have been found afresh
        atoms[entry->second] = atom;
    return result;
}

Poly ScalarEvolution::unknown(Value *value)
{
    Atom atom = {Atom::unknown, value};
    atom.from_data = true;
    if (value->block && value->block->loop)
        atom.varies_with = {value->block->loop};
    return intern(atom);
}

Poly ScalarEvolution::index(const Loop *loop)
{
    Atom atom = {Atom::index, nullptr, loop};
    const Count &trips = count(loop);
    atom.varies_with = {loop};
    atom.from_data = !trips.known || is_from_data(trips.first) || is_from_data(trips.last);
    return intern(atom).assuming(trips.first.facts).assuming(trips.last.facts);
}

Poly ScalarEvolution::apply(offload_operator op, const Poly &a, const Poly &b, int64_t number)
{
    auto x = a.as_constant(), y = b.as_constant();
    if (op == OFFLOAD_DIVIDE && y > 0 && (x || a.content() % *y == 0))
        return x ? Poly(*x / *y).assuming(a.facts) : a.divide(b).first;
    if (op == OFFLOAD_WRAP && x)
        return Poly(number < 0 ? sext_hwi(*x, -number) : (int64_t)zext_hwi(*x, number))
            .assuming(a.facts);
    if ((op == OFFLOAD_LESSER || op == OFFLOAD_GREATER) && x && y)
        return (*x < *y) == (op == OFFLOAD_LESSER) ? a : b;
    return intern({Atom::operation, nullptr, nullptr, op, a, b, number});
}

Poly ScalarEvolution::load_atom(const Poly &address, int64_t size, Value *example)
{
    return intern({Atom::load, example, nullptr, OFFLOAD_LOAD, address, 0, size});
}

Value *ScalarEvolution::input_for(const Poly &fixed)
{
    if (auto constant = fixed.as_constant())
        return function.integer(size_type(), *constant);
    Value *input = function.make(Op::input, size_type());
    computed_inputs[input] = fixed;
    return input;
}

int ScalarEvolution::add_fact(const Poly &not_negative)
{
    auto known = std::find(facts.begin(), facts.end(), not_negative);
    if (known == facts.end())
        known = facts.insert(known, not_negative);
    return (int)(known - facts.begin());
}

bool ScalarEvolution::varies_with(const Poly &poly, const Loop *loop) const
{
    return any_of(poly.atoms(), [&](int k) {
        return any_of(atoms[k].varies_with, [&](const Loop *l) { return loop->contains(l); });
    });
}

bool ScalarEvolution::is_fixed(const Poly &poly) const
{
    return all_of(poly.atoms(),
                  [&](int k) { return atoms[k].varies_with.empty() && !atoms[k].from_data; });
}

bool ScalarEvolution::is_from_data(const Poly &poly) const
{
    return any_of(poly.atoms(), [&](int k) { return atoms[k].from_data; });
}

bool ScalarEvolution::mentions_index(const Poly &poly, const Loop *loop) const
{
    return any_of(poly.atoms(), [&](int k) {
        const Atom &atom = atoms[k];
        return atom.kind == Atom::index
                   ? atom.loop == loop
                   : mentions_index(atom.a, loop) || mentions_index(atom.b, loop);
    });
}

// An index stays within its bounds only in the loop's body.  Elsewhere it may be one step further.
Poly ScalarEvolution::seen_from(const Poly &poly, const Block *place, bool head_counts)
{
    Poly result = Poly().assuming(poly.facts);
    for (const auto &[monomial, factor] : poly.terms) {
        Poly term = factor;
        for (int k : monomial) {
            Poly seen = Poly::of_atom(k);
            for (const Loop *loop : std::set(atoms[k].varies_with))
                if (!(head_counts ? loop->contains(place) : is_in_body(loop, place)) &&
                    mentions_index(seen, loop))
                    seen = intern(
                        {Atom::unknown, nullptr, loop, OFFLOAD_CONSTANT, 0, 0, k, {loop}, true});
            term = term * seen;
        }
        result = result + term;
    }
    return result;
}

Poly ScalarEvolution::at(Value *of, const Block *place)
{
    return seen_from(value(of), place, false);
}

Poly ScalarEvolution::operand(Value *user, size_t k, bool exact)
{
    return seen_from(exact ? value(user->args[k]) : modular(user->args[k]), user->block, true);
}

std::set<int> ScalarEvolution::range_facts(const Poly &poly, tree type)
{
    if (bits_of(type) == 64)
        return TYPE_UNSIGNED(type) && !is_pointer(type) && !(poly.as_constant() >= 0)
                   ? std::set{add_fact(poly)}
                   : std::set<int>{};
    return {add_fact(poly - tree_to_shwi(TYPE_MIN_VALUE(type))),
            add_fact(Poly(tree_to_shwi(TYPE_MAX_VALUE(type))) - poly)};
}

// From the modular form to the exact one.
Poly ScalarEvolution::fit(Poly poly, Value *of)
{
    int bits = bits_of(of->type);
    if (bits == 64)
        return poly;
    Poly reduced = Poly().assuming(poly.facts);
    for (const auto &[monomial, factor] : poly.terms)
        reduced.add_term(monomial, bits > 1 ? sext_hwi(factor, bits) : factor);
    if (auto only = reduced.as_atom(); only && atoms[*only].kind != Atom::load &&
                                       atoms[*only].value && atoms[*only].value->type &&
                                       holds_all_of(of->type, atoms[*only].value->type))
        return reduced;
    constexpr int64_t HASH_MULTIPLIER = 1 << 20; // an odd factor beyond this is meant to wrap
    bool is_hash = any_of(reduced.variable_part().terms, [&](const auto &term) {
        return term.second % 2 && std::abs(term.second) > HASH_MULTIPLIER;
    });
    // An index is worth keeping in sight.  Anything else wraps as it does in C.
    if (is_fixed(reduced) || is_from_data(reduced) || is_hash || bits < 16)
        return apply(OFFLOAD_WRAP, reduced, 0, wrap_code(of->type));
    return reduced.assuming(range_facts(reduced, of->type));
}

std::optional<int> ScalarEvolution::fixed_load(Value *load)
{
    if (!trusts_loads || !load->type || is_complex(load->type) ||
        is_library_state(object_of(place_of(load->args[0]).base))) // it is brought up to date later
        return {};
    Poly address = at(load->args[0], load->block);
    if (!is_fixed(address) || !address.facts.empty())
        return {};
    if (!writers) {
        writers = function.values();
        erase_if(*writers, [](Value *v) { return !writes_memory(v); });
    }
    Poly base = value(base_of(load->args[0]));
    for (Value *writer : *writers) {
        if (!may_clobber(writer, load) || writer->op == Op::call || writer->op == Op::library)
            continue;
        if (writer->op == Op::opaque)
            return {};
        Value *written = base_of(writer->args[0]);
        if (written == base_of(load->args[0]) ||
            (written->op == Op::input && value(written) == base))
            return {};
    }
    return load_atom(address, load->size, load).as_atom();
}

// Steps and strides such as `1 << level` or `n | 1`, in terms of the operators that the runtime
// has.
Poly ScalarEvolution::derive_fixed_bits(Value *of, bool exact)
{
    constexpr int TOP = 62; // the highest bit of a positive number
    bool shifts = of->code == LSHIFT_EXPR;
    Poly a = operand(of, 0, exact || !shifts), b = operand(of, 1, true);
    if (!is_fixed(b) || (!shifts && !is_fixed(a)))
        return unknown(of);
    if (!shifts)
        return a + b - apply(OFFLOAD_MASK, a, b) * (of->code == BIT_XOR_EXPR ? 2 : 1);
    Poly power = apply(OFFLOAD_SHIFT_RIGHT, int64_t(1) << TOP, Poly(TOP) - b);
    return bits_of(of->type) < 64 ? a * power : a * power * apply(OFFLOAD_GREATER, b - TOP + 1, 1);
}

Poly ScalarEvolution::derive_binary(Value *of, bool exact)
{
    tree_code code = of->code;
    auto shift = as_integer(of->args[1]);
    if (code == PLUS_EXPR || code == POINTER_PLUS_EXPR)
        return operand(of, 0, exact) + operand(of, 1, exact);
    if (code == MINUS_EXPR)
        return operand(of, 0, exact) - operand(of, 1, exact);
    if (code == MULT_EXPR)
        return operand(of, 0, exact) * operand(of, 1, exact);
    if (code == LSHIFT_EXPR && shift >= 0 && shift < 63)
        return operand(of, 0, exact) * (int64_t(1) << *shift);

    if (code == LSHIFT_EXPR || code == BIT_IOR_EXPR || code == BIT_XOR_EXPR)
        return derive_fixed_bits(of, exact);

    static const std::map<tree_code, offload_operator> operators = {
        {TRUNC_DIV_EXPR, OFFLOAD_DIVIDE},    {EXACT_DIV_EXPR, OFFLOAD_DIVIDE},
        {TRUNC_MOD_EXPR, OFFLOAD_REMAINDER}, {RSHIFT_EXPR, OFFLOAD_SHIFT_RIGHT},
        {BIT_AND_EXPR, OFFLOAD_MASK},        {MIN_EXPR, OFFLOAD_LESSER},
        {MAX_EXPR, OFFLOAD_GREATER}};
    if (!operators.count(code))
        return unknown(of);
    Poly a = operand(of, 0, true), b = operand(of, 1, true),
         result = apply(operators.at(code), a, b);
    if (bits_of(of->type) < 64 || !TYPE_UNSIGNED(of->type) || code == BIT_AND_EXPR ||
        code == EXACT_DIV_EXPR)
        return result;
    // The runtime's arithmetic is signed, so it is right only below 2^63.
    if (code == RSHIFT_EXPR && shift > 0 && shift < 64 && is_fixed(a))
        return apply(OFFLOAD_MASK, result, int64_t(UINT64_MAX >> *shift));
    if (is_from_data(a) || is_from_data(b))
        return code == TRUNC_MOD_EXPR && is_fixed(b)
                   ? apply(OFFLOAD_REMAINDER, apply(OFFLOAD_MASK, unknown(of), INT64_MAX), b)
                         .assuming(range_facts(b, of->type))
                   : unknown(of);
    return result.assuming(range_facts(a, of->type)).assuming(range_facts(b, of->type));
}

// `up ? 1 : -1` or `a < b ? 1 : -1`, where nothing varies, is -1 + 2 * (the test as 0 or 1).
std::optional<Poly> ScalarEvolution::derive_choice(Value *of)
{
    Value *test = of->args[0];
    bool compares = test->op == Op::compare;
    if (!is_integer(of->type) || (compares && !is_integer(test->args[0]->type)))
        return {};
    Poly yes = operand(of, 1, true), no = operand(of, 2, true),
         a = compares ? operand(test, 0, true) : operand(of, 0, true),
         b = compares ? operand(test, 1, true) : 0;
    if (!is_fixed(yes) || !is_fixed(no) || !is_fixed(a) || !is_fixed(b) ||
        (compares && bits_of(test->args[0]->type) == 64)) // the difference could overflow
        return {};
    auto exceeds = [&](const Poly &x, const Poly &y) {
        return apply(OFFLOAD_LESSER, apply(OFFLOAD_GREATER, x - y, 0), 1);
    };
    tree_code relation = compares ? test->code : NE_EXPR;
    if (relation == LE_EXPR || relation == GE_EXPR || relation == EQ_EXPR) {
        relation = invert_tree_comparison(relation, false);
        std::swap(yes, no);
    }
    Poly truth =
        (relation == LT_EXPR ? 0 : exceeds(a, b)) + (relation == GT_EXPR ? 0 : exceeds(b, a));
    return no + (yes - no) * truth;
}

// With `exact`, the operands are taken exactly; the result is then exact unless it may wrap.
Poly ScalarEvolution::derive(Value *of, bool exact)
{
    switch (of->op) {
    case Op::constant:
        return *as_integer(of);
    case Op::input:
        return computed_inputs.count(of) ? computed_inputs.at(of) : intern({Atom::input, of});
    case Op::phi:
        if (const Loop *loop = of->block->loop; loop && loop->header == of->block)
            if (auto counter = progression(of, loop))
                return counter->start + counter->step * (index(loop) - count(loop).first);
        break;
    case Op::convert:
        if (tree from = of->args[0]->type; is_integer(from) || is_pointer(from))
            return operand(of, 0, bits_of(from) < bits_of(of->type));
        break;
    case Op::unary:
        if (of->code == NEGATE_EXPR || of->code == BIT_NOT_EXPR)
            return -operand(of, 0, exact) - (of->code == BIT_NOT_EXPR);
        if (of->code == ABS_EXPR && bits_of(of->type) < 64 && TYPE_OVERFLOW_UNDEFINED(of->type))
            if (Poly inner = operand(of, 0, true); is_fixed(inner))
                return apply(OFFLOAD_GREATER, inner, -inner);
        break;
    case Op::binary:
        return derive_binary(of, exact);
    case Op::select:
        if (auto chosen = derive_choice(of))
            return *chosen;
        break;
    case Op::subscript:
        if (Poly inner = operand(of, 0, true); !is_from_data(inner))
            return inner;
        break;
    case Op::load:
        if (auto loaded = fixed_load(of))
            return TYPE_UNSIGNED(of->type) || bits_of(of->type) == 64
                       ? Poly::of_atom(*loaded)
                       : apply(OFFLOAD_WRAP, Poly::of_atom(*loaded), 0, wrap_code(of->type));
        // A row of a table that nothing writes changes only as its address does.
        if (trusts_loads && is_pointer(of->type) &&
            !any_of(function.values(), [&](Value *other) { return may_clobber(other, of); }))
            return intern({Atom::unknown,
                           nullptr,
                           nullptr,
                           OFFLOAD_LOAD,
                           operand(of, 0, true),
                           0,
                           0,
                           {},
                           true});
        break;
    default:
        break;
    }
    return unknown(of);
}

Poly ScalarEvolution::modular(Value *of)
{
    if (!is_integer(of->type) && !is_pointer(of->type))
        return unknown(of);
    // While it is being derived, a value that depends on itself sees an unknown.
    if (modular_values.emplace(of, unknown(of)).second)
        if (Poly poly = derive(of, TYPE_OVERFLOW_UNDEFINED(of->type)); is_manageable(*this, poly))
            modular_values[of] = poly;
    return modular_values[of];
}

static bool may_wrap(const Value *value)
{
    switch (value->op) {
    case Op::convert:
        return (is_integer(value->args[0]->type) || is_pointer(value->args[0]->type)) &&
               !holds_all_of(value->type, value->args[0]->type);
    case Op::binary:
        return value->code == LSHIFT_EXPR ||
               ((value->code == PLUS_EXPR || value->code == MINUS_EXPR ||
                 value->code == MULT_EXPR) &&
                !TYPE_OVERFLOW_UNDEFINED(value->type));
    case Op::unary:
        return !TYPE_OVERFLOW_UNDEFINED(value->type);
    default:
        return false;
    }
}

Poly ScalarEvolution::value(Value *of)
{
    if (auto known = exact_values.find(of); known != exact_values.end())
        return known->second;
    Poly poly = modular(of);
    bool wraps = is_integer(of->type) && may_wrap(of);
    if (of->op == Op::phi && is_integer(of->type) && poly != unknown(of)) {
        auto counter = progression(of, of->block->loop);
        wraps = counter && !counter->stages.empty();
    }
    return exact_values[of] = wraps ? fit(poly, of) : poly;
}

Value *ScalarEvolution::base_of(Value *address)
{
    for (;;) {
        address = place_of(address).base;
        if (origins.count(address))
            return origins.at(address);
        const Loop *loop = address->op == Op::phi ? address->block->loop : nullptr;
        if (!loop || loop->header != address->block || !progression(address, loop))
            return address;
        address = loop->initial(address);
    }
}

} // namespace offload
