#include "analysis/slices.h"

namespace offload {
namespace {

uint64_t steady_bit(int64_t argument)
{
    return uint64_t(1) << OFFLOAD_SLICE_PARAMETERS << argument;
}

// The number of the parameter that the atom is, or -1.
int64_t parameter_of(const Atom &atom)
{
    return atom.kind == Atom::unknown && atom.value && atom.value->op == Op::parameter &&
                   atom.value->number < OFFLOAD_SLICE_PARAMETERS
               ? atom.value->number
               : -1;
}

// The least or the greatest value over all indices, in terms of the parameters alone.
std::optional<Poly> extreme(ScalarEvolution &evolution, Poly poly, bool greatest)
{
    for (int number : poly.atoms()) {
        const Atom &atom = evolution.atom(number);
        if (parameter_of(atom) >= 0)
            continue;
        auto factor = poly.coefficient(number).as_constant();
        if (atom.kind != Atom::index || !factor || !evolution.count(atom.loop).known)
            return {};
        const Count &count = evolution.count(atom.loop);
        Poly end = (*factor > 0) == greatest ? count.last : count.first;
        poly = (poly + (end - Poly::of_atom(number)) * *factor).assuming(count.trips().facts);
        return poly.atoms().count(number) ? std::nullopt : extreme(evolution, poly, greatest);
    }
    return assumes_nothing(evolution, poly) ? std::optional(poly) : std::nullopt;
}

// Whether all lie in one window that is as long as their common step with the parameter.  An access
// that is made at all shows that step to be positive.
uint64_t slice_by(const ScalarEvolution &evolution, int parameter,
                  const vector<std::pair<Poly, Poly>> &ranges)
{
    Poly lowest = ranges[0].first, step = lowest.coefficient(parameter);
    for (const auto &[start, end] : ranges)
        if ((start - lowest).as_constant().value_or(0) < 0)
            lowest = start;
    if ((lowest - step * Poly::of_atom(parameter)).atoms().count(parameter) ||
        !all_of(ranges, [&](const std::pair<Poly, Poly> &range) {
            return (range.first - lowest).as_constant() >= 0 &&
                   (lowest + step - range.second).as_constant() >= 0;
        }))
        return 0;
    uint64_t mask = 0;
    for (int number : lowest.atoms()) {
        int64_t argument = parameter_of(evolution.atom(number));
        mask |= number == parameter ? uint64_t(1) << argument : steady_bit(argument);
    }
    return mask;
}

} // namespace

uint64_t find_slice(ScalarEvolution &evolution, const vector<Access> &accesses)
{
    vector<std::pair<Poly, Poly>> ranges;
    for (const Access &access : accesses) {
        auto start = extreme(evolution, access.offset, false),
             end = extreme(evolution, access.offset + access.width, true);
        if (!start || !end || access.base->number >= OFFLOAD_SLICE_PARAMETERS)
            return 0;
        ranges.emplace_back(*start, *end);
    }
    for (int parameter : ranges[0].first.atoms())
        if (uint64_t mask = slice_by(evolution, parameter, ranges))
            return mask | steady_bit(accesses[0].base->number);
    return 0;
}

uint64_t slices_offered(ScalarEvolution &evolution, const Loop *loop, Value *call,
                        Conditions &conditions)
{
    uint64_t distinct = 0, steady = 0;
    auto index = evolution.index(loop).as_atom();
    for (size_t k = 0; index && k < call->args.size() && k < OFFLOAD_SLICE_PARAMETERS; k++) {
        if (!is_integer(call->args[k]->type) && !is_pointer(call->args[k]->type))
            continue;
        Poly value = evolution.at(call->args[k], call->block);
        int64_t step = value.coefficient(*index).as_constant().value_or(0);
        if (!evolution.is_fixed(value - Poly::of_atom(*index) * step))
            continue;
        conditions.add_facts(evolution, value);
        (step ? distinct : steady) |= step ? uint64_t(1) << k : steady_bit((int64_t)k);
    }
    return distinct ? distinct | steady : 0;
}

} // namespace offload
