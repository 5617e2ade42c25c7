// Finds a skew for a nest that has no parallel loop.
//
//     for (i...)                                 for (wave...)
//         for (j...)                      =>         for (i...) in parallel
//             a[i][j] = f(a[i-1][j], a[i][j-1]);         if (j = wave - i is in range) a[i][j] =
//             ...;
//
// It is right if every dependence between two points leads to a later wave, and none within a point
// leads to an earlier one.
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "legality/coverage.h"
#include "schedule/schedule.h"

namespace offload {
namespace {

enum { STEEPEST = 3, MOST_SKEWED_ACCESSES = 48 };

class Skewer {
public:
    Skewer(const Nest &nest, const Legality &legality, vector<const Loop *> flat)
        : nest(nest), legality(legality), evolution(nest.evolution()), waves(version.waves)
    {
        version.flat = std::move(flat);
        waves.cells.assign(version.flat.back()->children.begin(),
                           version.flat.back()->children.end());
    }

    std::optional<LoopVersion> skew()
    {
        if (!has_shape() || !is_wanted() || !find_moments())
            return {};
        for (int64_t inner = 1; inner <= STEEPEST; inner++)
            for (int64_t outer = inner; outer <= (version.flat.size() == 1 ? inner : 2 * inner + 1);
                 outer++) {
                waves.slopes = version.flat.size() == 1 ? vector{inner} : vector{outer, inner};
                if (auto proof = prove()) {
                    version.conditions.add(*proof);
                    return find_range() ? std::optional(version) : std::nullopt;
                }
            }
        return {};
    }

private:
    const Nest &nest;
    const Legality &legality;
    ScalarEvolution &evolution;
    LoopVersion version;
    Wavefronts &waves;

    const Loop *cell_around(const Value *value) const
    {
        for (const Loop *cell : waves.cells)
            if (cell->contains(value))
                return cell;
        return nullptr;
    }

    // Its index is its counter, or the negation.
    bool only_counts(const Loop *loop)
    {
        const Count &count = evolution.count(loop);
        if (!count.known || loop->has_other_exits || loop->test != loop->header ||
            loop->header->phis().size() != 1 || !is_integer(count.counter->type) ||
            count.relation == NE_EXPR || !count.compares_counter ||
            any_of(loop->header->values, has_effect) || !loop->exit->phis().empty() ||
            evolution.is_from_data(count.trips()))
            return false;
        version.conditions.add_facts(evolution, count.trips() + evolution.value(count.counter));
        return std::abs(
                   evolution.progression(count.counter, loop)->step.as_constant().value_or(0)) == 1;
    }

    bool has_shape()
    {
        const Loop *last = version.flat.back();
        if (last->parent && !is_certain(evolution, nest.loop(), {last->body}))
            return false;
        if (last->parent)
            version.conditions.add({{evolution.count(last).trips() - 1}, {}});
        auto is_simple = [&](const Loop *loop) { return only_counts(loop); };
        return !waves.cells.empty() && all_of(version.flat, is_simple) &&
               all_of(waves.cells, is_simple) && nest.results.empty() &&
               nest.accesses().size() <= MOST_SKEWED_ACCESSES &&
               !any_of(nest.accesses(), [](const Access &access) { return access.is_local(); }) &&
               all_of(nest.function.values(),
                      [&](Value *value) {
                          bool leaves_cell = any_of(value->args, [&](Value *arg) {
                              return arg->block && cell_around(arg) &&
                                     cell_around(arg) != cell_around(value);
                          });
                          return !leaves_cell && (!has_effect(value) || value->op == Op::store ||
                                                  value->op == Op::output);
                      }) &&
               all_of(nest.function.blocks, [&](Block *block) {
                   const Loop *cell =
                       block->test && block->test->block ? cell_around(block->test) : nullptr;
                   return !cell || cell->contains(block);
               });
    }

    bool only_reduces(const Loop *loop) const
    {
        return all_of(nest.accesses(), [&](const Access &access) {
            return !access.writes() || !loop->contains(access.value) ||
                   !evolution.varies_with(access.start + access.offset, loop);
        });
    }

    bool is_sequential(const Loop *loop) const
    {
        std::set<const Value *> atomic;
        return !only_reduces(loop) &&
               !prove_inner_parallel(nest, legality, loop, Atomics::if_asked_for, atomic,
                                     [](const Access & /*unused*/) { return false; });
    }

    // Otherwise a loop inside does better as a region of its own.
    bool is_wanted() const
    {
        return all_of(waves.cells,
                      [&](const Loop *cell) {
                          return all_of(cell->children,
                                        [&](const Loop *loop) { return only_reduces(loop); });
                      }) &&
               any_of(waves.cells, [&](const Loop *cell) { return is_sequential(cell); }) &&
               (version.flat.size() == 1 || is_sequential(version.flat[1]));
    }

    bool may_be_written(const Access &read) const
    {
        return any_of(nest.accesses(), [&](const Access &write) {
            return write.writes() && may_alias(write, read) &&
                   (write.start == read.start ||
                    (!evolution.is_fixed(write.start) && !evolution.is_fixed(read.start)));
        });
    }

    Poly moment_of(const Value *value) const
    {
        Poly moment = evolution.count(waves.cells[0]).first;
        for (const Loop *cell : waves.cells)
            if (comes_first(cell->header->values[0], value))
                moment = evolution.count(cell).last + 1;
        return moment;
    }

    bool is_linear_in_flat(Poly poly) const
    {
        for (const Loop *loop : version.flat) {
            Poly index = evolution.index(loop);
            poly = poly - index * poly.coefficient(*index.as_atom()).as_constant().value_or(0);
        }
        return evolution.is_fixed(poly);
    }

    // All else between the cells is computed again in each wave.
    bool find_moments()
    {
        vector<Value *> roots;
        for (const Access &access : nest.accesses())
            if (!cell_around(access.value) && (access.writes() || may_be_written(access)))
                roots.push_back(access.value);
        for (Value *value : dependents(find_users(nest.function), roots)) {
            Poly moment = waves.moments[value] = moment_of(value);
            if (value->block->loop != version.flat.back() || value->op == Op::phi ||
                !is_linear_in_flat(moment) ||
                any_of(nest.function.blocks, [&](Block *block) { return block->test == value; }) ||
                any_of(value->args, [&](Value *arg) {
                    return arg->block && moment_of(arg) != moment &&
                           contains(dependents(find_users(nest.function), roots), arg);
                }))
                return false;
        }
        return true;
    }

    std::optional<Poly> wave_of(const Value *value) const
    {
        const Loop *cell = cell_around(value);
        if (!cell && !waves.moments.count(value))
            return {};
        Poly wave = cell ? evolution.index(cell) : waves.moments.at(value);
        for (size_t k = 0; k < version.flat.size(); k++)
            wave = wave + evolution.index(version.flat[k]) * waves.slopes[k];
        return wave;
    }

    // That b comes in no wave too early for an a that precedes it.
    bool prove_pair(const Access &a, const Access &b, Conditions &conditions)
    {
        auto holds = [&](const vector<Relation> &relations) {
            auto proof = prove_apart_if(evolution, nest.loop(), a, b, relations);
            if (proof)
                conditions.add(*proof);
            return proof.has_value();
        };
        auto wave_a = wave_of(a.value), wave_b = wave_of(b.value);
        const Loop *cell = cell_around(a.value);
        if (!wave_a || !wave_b || (cell && !is_in_body(cell, a.block())) ||
            (cell_around(b.value) && !is_in_body(cell_around(b.value), b.block())))
            return holds({});
        vector<Relation> same;
        for (const Loop *loop : version.flat) {
            Poly index = evolution.index(loop);
            vector<Relation> relations = same;
            relations.push_back({index, 0, LT_EXPR, index});
            relations.push_back({*wave_b, 1, LE_EXPR, *wave_a});
            if (!holds(relations))
                return false;
            same.push_back({index, 0, EQ_EXPR, index});
        }
        same.push_back({*wave_b, 1, LT_EXPR, *wave_a});
        return !comes_first(a.value, b.value) || holds(same);
    }

    std::optional<Conditions> prove()
    {
        Conditions conditions;
        for (const Access &a : nest.accesses())
            for (const Access &b : nest.accesses())
                if (((a.flags | b.flags) & OFFLOAD_POINTERS) || !prove_pair(a, b, conditions))
                    return {};
        return conditions;
    }

    bool find_range()
    {
        std::optional<Poly> first, negated_last;
        auto lower = [&](std::optional<Poly> &bound, const Poly &poly, const Block *place) {
            Poly least = least_at(evolution, poly, place);
            bound = bound ? evolution.apply(OFFLOAD_LESSER, *bound, least) : least;
        };
        for (const Access &access : nest.accesses())
            if (access.writes()) {
                const Loop *cell = cell_around(access.value);
                lower(first, *wave_of(access.value), cell ? cell->body : access.block());
                lower(negated_last, -*wave_of(access.value), cell ? cell->body : access.block());
            }
        waves.first = *first;
        waves.last = -*negated_last;
        return !evolution.is_from_data(waves.first) && !evolution.is_from_data(waves.last);
    }
};

} // namespace

std::optional<LoopVersion> find_wavefronts(const Nest &nest, const Legality &legality)
{
    if (mixes_math_errors(nest.function))
        return {};
    const Loop *loop = nest.loop();
    auto deep = loop->children.size() == 1
                    ? Skewer(nest, legality, {loop, loop->children[0]}).skew()
                    : std::nullopt;
    return deep ? deep : Skewer(nest, legality, {loop}).skew();
}

} // namespace offload
