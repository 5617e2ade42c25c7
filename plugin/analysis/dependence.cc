// The dependence test.
//
// A flat offset such as 8*i*n + 8*j is not affine.  Dividing by the stride 8*n splits it into the
// subscript i and the remainder 8*j.  If all remainders lie within one stride of each other, which
// the runtime checks, two offsets meet only where their subscripts are equal.  What is left is
// affine, and isl decides it.  Each product of atoms is a free variable to isl, which loses nothing
// that matters and is sound.  A matrix of row pointers has the row's place in its table as one more
// subscript, and the runtime checks that the rows lie apart.
#include "analysis/dependence.h"

#include "analysis/delinearise.h"
#include "analysis/iteration_system.h"
#include "ir/alias.h"

namespace offload {
namespace {

// One attempt to show that two accesses with one base, or with bases from one table, never meet.
class Proof {
public:
    Proof(ScalarEvolution &evolution, const Loop *loop, const Access &a, const Access &b,
          Pairs pairs)
        : evolution(evolution), loop(loop), a(a), b(b), system(evolution, loop), rest_a(a.offset),
          rest_b(b.offset)
    {
        if (pairs != Pairs::any)
            add_order(pairs);
        for (const Access *access : {&a, &b})
            conditions.add_facts(evolution, access->offset + access->width + evolution.index(loop));
    }

    void add_relation(const Relation &relation)
    {
        system.require({system.linear(relation.left, relation.left_side), relation.code,
                        system.linear(relation.right, 1 - relation.left_side)});
    }

    void add_rows(const Access &entry_a, const Access &entry_b)
    {
        auto hull = [&](const Poly &x, const Poly &x_end, const Poly &y, const Poly &y_end) {
            return evolution.apply(OFFLOAD_SPAN, evolution.apply(OFFLOAD_LESSER, x, y),
                                   evolution.apply(OFFLOAD_GREATER, x_end, y_end));
        };
        Poly x = entry_a.start + entry_a.offset, y = entry_b.start + entry_b.offset;
        add_subscripts(entry_a.offset, entry_b.offset);
        conditions.add_facts(evolution, x + y);
        conditions.rows_apart.emplace_back(
            hull(x, x, y, y), hull(a.offset, a.offset + a.width, b.offset, b.offset + b.width));
    }

    // With `hopeful`, subscripts that are not provably different may be so at run time.
    std::optional<Conditions> finish(bool hopeful)
    {
        enum { MOST_DIMENSIONS = 8 };
        if (evolution.is_from_data(a.width) || evolution.is_from_data(b.width))
            return {};
        for (int k = 0; k < MOST_DIMENSIONS; k++) {
            auto stride = symbolic_stride(evolution, loop, rest_a, rest_b);
            if ((!stride || k > 0) && never_meet())
                return confirmable();
            auto row = constant_stride(evolution, a.base, rest_a, rest_b);
            if (!stride || (row && is_block_within(evolution, *stride, *row, rest_a + rest_b * 3)))
                stride = row;
            if (!stride)
                break;
            add_dimension(*stride);
        }
        for (const auto &[x, y] : subscripts)
            if (are_declared_apart(x, y)) {
                conditions.not_negative.push_back(gap_between(x, 1, y, 1));
                return confirmable();
            }
        return hopeful && add_hope() ? confirmable() : std::nullopt;
    }

private:
    ScalarEvolution &evolution;
    const Loop *loop;
    const Access &a, &b;
    System system;
    Conditions conditions;
    Poly rest_a, rest_b;
    vector<std::pair<Poly, Poly>> subscripts;

    void add_order(Pairs pairs)
    {
        Linear of_a = system.linear(evolution.index(loop), 0);
        Linear of_b = system.linear(evolution.index(loop), 1);
        if (pairs == Pairs::different)
            system.require_either({of_a, LT_EXPR, of_b}, {of_b, LT_EXPR, of_a});
        else
            system.require({of_b,
                            pairs == Pairs::b_before ? LT_EXPR
                            : pairs == Pairs::same   ? EQ_EXPR
                                                     : LE_EXPR,
                            of_a});
    }

    void add_subscripts(const Poly &x, const Poly &y)
    {
        system.require({system.linear(x, 0), EQ_EXPR, system.linear(y, 1)});
        subscripts.emplace_back(x, y);
        add_digits(x, y);
    }

    bool is_below(const Poly &digit, int side, const Poly &radix) const
    {
        System outside = system;
        Linear own = outside.linear(digit, side);
        outside.require_either({own, LT_EXPR, outside.linear(0, side)},
                               {outside.linear(radix, side), LE_EXPR, own});
        return outside.is_empty();
    }

    // A stride that changes outside the loop, as from one stage of an FFT to the next, is unknown
    // at the launch.  But the bounds may show that `i * half + k` has the two digits i and k.
    void add_digits(const Poly &x, const Poly &y)
    {
        std::set<int> atoms = x.coefficient(*evolution.index(loop).as_atom()).atoms();
        Poly radix = atoms.size() == 1 ? Poly::of_atom(*atoms.begin()) : 0;
        if (evolution.is_fixed(radix) || evolution.varies_with(radix, loop))
            return;
        auto [high_x, low_x] = x.divide(radix);
        auto [high_y, low_y] = y.divide(radix);
        if (is_below(low_x, 0, radix) && is_below(low_y, 1, radix))
            system.require({system.linear(high_x, 0), EQ_EXPR, system.linear(high_y, 1)});
    }

    void add_dimension(const Poly &stride)
    {
        auto [subscript_a, remainder_a] = split(evolution, rest_a, stride);
        auto [subscript_b, remainder_b] = split(evolution, rest_b, stride);
        add_subscripts(subscript_a, subscript_b);
        Poly room = evolution.apply(OFFLOAD_GREATER, stride, -stride);
        conditions.add({{room - a.width - spread(evolution, loop, remainder_a, remainder_b),
                         room - b.width - spread(evolution, loop, remainder_b, remainder_a)},
                        {}});
        conditions.doubtful |= !stride.as_constant() && is_free_stride(evolution, a, stride);
        rest_a = remainder_a;
        rest_b = remainder_b;
    }

    // A flat array has no subscripts, so its digits are those of the element's number.
    bool have_different_digits() const
    {
        int64_t size = std::gcd(rest_a.variable_part().content(), rest_b.variable_part().content());
        auto fits = [&](const Poly &rest, const Poly &width) {
            return width.as_constant() && rest.constant_term() >= 0 &&
                   rest.constant_term() + *width.as_constant() <= size;
        };
        if (evolution.is_fixed(rest_a.coefficient(*evolution.index(loop).as_atom())) ||
            !fits(rest_a, a.width) || !fits(rest_b, b.width))
            return false;
        Proof digits = *this;
        digits.add_subscripts(rest_a.variable_part().divide(size).first,
                              rest_b.variable_part().divide(size).first);
        return digits.system.is_empty();
    }

    bool never_meet() const
    {
        if (have_different_digits())
            return true;
        System whole = system;
        whole.require({whole.linear(rest_a, 0), LT_EXPR, whole.linear(rest_b + b.width, 1)});
        whole.require({whole.linear(rest_b, 1), LT_EXPR, whole.linear(rest_a + a.width, 0)});
        return whole.is_empty();
    }

    // Whether an input could keep the two apart, as m does a[i] and a[i + m].
    bool can_part(const Poly &x, const Poly &y) const
    {
        Poly difference = x - y;
        return !evolution.is_from_data(x) && !evolution.is_from_data(y) &&
               (evolution.varies_with(x, loop) != evolution.varies_with(y, loop) ||
                any_of(difference.terms, [&](const auto &term) {
                    return !term.first.empty() && all_of(term.first, [&](int atom) {
                        return evolution.is_fixed(Poly::of_atom(atom));
                    });
                }));
    }

    // Whether the loop may end before it gets from one row to the other, as from m[0][i] to
    // m[1][i].
    bool are_planes_apart(const Poly &x, const Poly &y) const
    {
        enum { FEWEST_ROWS = 8 };
        auto step = x.coefficient(*evolution.index(loop).as_atom()).as_constant().value_or(0);
        return step != 0 && !evolution.is_from_data(x) &&
               !evolution.count(loop).trips().as_constant() &&
               absu_hwi((x - y).as_constant().value_or(0)) / absu_hwi(step) >= FEWEST_ROWS;
    }

    // The same, where the variable's type says so, but for a stencil's reach.  Only a program that
    // leaves its rows fails the check.
    bool are_declared_apart(const Poly &x, const Poly &y) const
    {
        enum { REACH = 4 };
        tree variable = evolution.is_from_data(x) ? NULL_TREE : object_of(a.base);
        int64_t distance = std::abs((x - y).as_constant().value_or(0));
        for (tree type = variable && distance > REACH ? TREE_TYPE(variable) : void_type_node;
             TREE_CODE(type) == ARRAY_TYPE && TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE;) {
            type = TREE_TYPE(type);
            int64_t rows =
                int_size_in_bytes(type) / std::max<int64_t>(int_size_in_bytes(TREE_TYPE(type)), 1);
            if (rows > 2 * REACH && (distance + REACH) % rows <= 2 * REACH)
                return true;
        }
        return false;
    }

    // Not negative if all of one lies before all of the other.
    Poly gap_between(const Poly &x, const Poly &x_width, const Poly &y, const Poly &y_width) const
    {
        return evolution.apply(OFFLOAD_GREATER, spread(evolution, loop, x, y) - y_width,
                               spread(evolution, loop, y, x) - x_width);
    }

    // Asks that, in some dimension, all of one access lies before all of the other.
    bool add_hope()
    {
        std::optional<Poly> gap;
        auto consider = [&](const Poly &x, const Poly &x_width, const Poly &y,
                            const Poly &y_width) {
            Poly here = gap_between(x, x_width, y, y_width);
            gap = gap ? evolution.apply(OFFLOAD_GREATER, *gap, here) : here;
        };
        for (const auto &[x, y] : subscripts)
            if (can_part(x, y) || are_planes_apart(x, y))
                consider(x, 1, y, 1);
        if (can_part(rest_a, rest_b))
            consider(rest_a, a.width, rest_b, b.width);
        if (gap)
            conditions.not_negative.push_back(*gap);
        conditions.doubtful = true;
        return gap.has_value();
    }

    // A condition on data could never be confirmed.
    std::optional<Conditions> confirmable()
    {
        erase_if(conditions.not_negative, [](const Poly &poly) { return poly.as_constant() >= 0; });
        if (any_of(conditions.not_negative,
                   [&](const Poly &poly) {
                       return evolution.is_from_data(poly) || poly.as_constant();
                   }) ||
            any_of(conditions.rows_apart, [&](const auto &rows) {
                return evolution.is_from_data(rows.first) || evolution.is_from_data(rows.second);
            }))
            return {};
        return conditions;
    }
};

// For c[i][j] on a `double **`: the access that loads c[i].
std::optional<Access> table_entry(ScalarEvolution &evolution, const Access &access)
{
    Value *row = access.base;
    if (row->op != Op::load || !row->block->loop || !row->block->loop->contains(access.value))
        return {};
    Access entry = describe_access(evolution, row, row->args[0], row->size, OFFLOAD_READ);
    bool regular = evolution.is_fixed(entry.start) && entry.offset.content() % row->size == 0;
    return regular ? std::optional(entry) : std::nullopt;
}

// A store gives allocated memory a new type, so `floats[i] = doubles[i]` may work in place.
bool may_convert_in_place(ScalarEvolution &evolution, const Loop *loop, const Access &a,
                          const Access &b)
{
    return all_of(vector{&a, &b}, [&](const Access *access) {
        return !are_distinct_members(a.value, b.value) && !access->is_local() &&
               !object_of(access->base) && evolution.is_fixed(access->start) &&
               evolution.varies_with(access->offset, loop) &&
               !evolution.is_from_data(access->offset);
    });
}

std::optional<Conditions> prove(ScalarEvolution &evolution, const Loop *loop, const Access &a,
                                const Access &b, Pairs pairs, bool hopeful)
{
    if ((!a.writes() && !b.writes()) ||
        !(may_alias(a, b) || (hopeful && may_convert_in_place(evolution, loop, a, b))))
        return Conditions();
    if (a.start == b.start && !evolution.varies_with(a.start, loop))
        return Proof(evolution, loop, a, b, pairs).finish(hopeful);
    // Only where every write is tested against the table's loads too is the table sure to stay.
    auto entry_a = table_entry(evolution, a), entry_b = table_entry(evolution, b);
    if (hopeful && entry_a && entry_b && entry_a->start == entry_b->start &&
        !(evolution.is_fixed(a.start) && evolution.is_fixed(b.start))) {
        Proof proof(evolution, loop, a, b, pairs);
        proof.add_rows(*entry_a, *entry_b);
        return proof.finish(hopeful);
    }
    if (a.start == b.start || a.is_local() || b.is_local())
        return {};
    // add(x, x, y) is as parallel as add(z, x, y).
    int index = *evolution.index(loop).as_atom();
    if (hopeful && evolution.is_fixed(a.start) && evolution.is_fixed(b.start) &&
        ((a.offset == b.offset && a.width == b.width) ||
         (a.offset.coefficient(index) != 0 &&
          a.offset.coefficient(index) == b.offset.coefficient(index))))
        if (auto in_place = Proof(evolution, loop, a, b, pairs).finish(false)) {
            Poly margin = 0;
            for (const Poly &poly : in_place->not_negative)
                margin = evolution.apply(OFFLOAD_LESSER, margin, poly);
            return Conditions{{}, {}, {{a, b, margin}}};
        }
    return Conditions{{}, {{a, b}}};
}

} // namespace

void Conditions::add(const Conditions &more)
{
    for (const Poly &poly : more.not_negative)
        if (!contains(not_negative, poly))
            not_negative.push_back(poly);
    disjoint.insert(disjoint.end(), more.disjoint.begin(), more.disjoint.end());
    disjoint_or_same.insert(disjoint_or_same.end(), more.disjoint_or_same.begin(),
                            more.disjoint_or_same.end());
    for (const auto &rows : more.rows_apart)
        if (!contains(rows_apart, rows))
            rows_apart.push_back(rows);
    allowances.insert(allowances.end(), more.allowances.begin(), more.allowances.end());
    unseen_by_callees.insert(unseen_by_callees.end(), more.unseen_by_callees.begin(),
                             more.unseen_by_callees.end());
    readable.insert(readable.end(), more.readable.begin(), more.readable.end());
    fit_on_stack.insert(fit_on_stack.end(), more.fit_on_stack.begin(), more.fit_on_stack.end());
    callees_only_read |= more.callees_only_read;
    has_calls |= more.has_calls;
    doubtful |= more.doubtful;
}

bool assumes_nothing(const ScalarEvolution &evolution, const Poly &poly)
{
    Conditions assumed;
    assumed.add_facts(evolution, poly);
    return assumed.empty();
}

void Conditions::add_facts(const ScalarEvolution &evolution, const Poly &poly)
{
    for (int fact : poly.facts)
        if (!(evolution.fact(fact).as_constant() >= 0))
            add({{evolution.fact(fact)}, {}});
}

std::optional<Conditions> prove_independent(ScalarEvolution &evolution, const Loop *loop,
                                            const Access &a, const Access &b, Pairs pairs)
{
    return prove(evolution, loop, a, b, pairs, false);
}

std::optional<Conditions> prove_apart(ScalarEvolution &evolution, const Loop *loop, const Access &a,
                                      const Access &b, Pairs pairs)
{
    return prove(evolution, loop, a, b, pairs, true);
}

std::optional<Conditions> prove_apart_if(ScalarEvolution &evolution, const Loop *loop,
                                         const Access &a, const Access &b,
                                         const vector<Relation> &relations)
{
    if ((!a.writes() && !b.writes()) || !may_alias(a, b))
        return Conditions();
    auto entry_a = table_entry(evolution, a), entry_b = table_entry(evolution, b);
    bool is_one_array = a.start == b.start && evolution.is_fixed(a.start);
    if (!is_one_array && !(entry_a && entry_b && entry_a->start == entry_b->start))
        return a.start == b.start ? std::nullopt : std::optional(Conditions{{}, {{a, b}}});
    Proof proof(evolution, loop, a, b, Pairs::any);
    for (const Relation &relation : relations)
        proof.add_relation(relation);
    if (!is_one_array)
        proof.add_rows(*entry_a, *entry_b);
    return proof.finish(false);
}

std::optional<int64_t> certain_distance(ScalarEvolution &evolution, const Loop *loop,
                                        const Access &a, const Access &b)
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
    // A loop of unknown length may be meant to cover only a part of a short row.
    bool has_short_rows =
        stride.as_constant() && inner_stride.as_constant() &&
        absu_hwi(*stride.as_constant()) <= absu_hwi(*inner_stride.as_constant()) * NEAR * NEAR;
    for (int shift = -NEAR; shift <= NEAR; shift++) {
        auto [distance, rest] = (difference - inner_stride * shift).divide(stride);
        if (rest == 0 && distance.as_constant().value_or(0) != 0 &&
            (inner == loop || abs(shift) < inner_trips.value_or(has_short_rows ? 1 : NEAR)))
            return std::abs(*distance.as_constant());
    }
    return {};
}

} // namespace offload
