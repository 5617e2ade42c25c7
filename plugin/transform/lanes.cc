//     float sum[W];
//     for (l = 0; l < W; l++) sum[l] = 0;
//     for (k ...) for (l = 0; l < W; l++) sum[l] += f(k, in[group * W + l]);
//     for (l = 0; l < W; l++) out[group * W + l] = sum[l];
//
// Trip l of every such loop touches only column l of what any of them writes.  So a lane can run
// the code around them, and its own trips.  It keeps its locals in column 0, and so in registers.
#include "transform/lanes.h"

#include "analysis/dependence.h"
#include "ir/graph.h"
#include "ir/inserter.h"
#include "ir/library.h"

namespace offload {
namespace {

enum { FEWEST_LANES = 4, MOST_LANES = 1 << 12 };

class Lanes {
public:
    explicit Lanes(Callee &callee)
        : function(callee.function), evolution(callee.evolution),
          accesses(find_accesses(function, evolution))
    {
        for (const Access &access : accesses)
            if (access.writes() && !access.is_local() && access.block()->loop)
                count = trips_of(access.block()->loop);
        if (!count || !has_only_stores())
            return;
        for (auto loop = function.loops.rbegin(); loop != function.loops.rend(); ++loop)
            if (trips_of(*loop) == count &&
                !any_of(loops, [&](const Loop *inner) { return (*loop)->contains(inner); }))
                loops.push_back(*loop);
        are_independent = all_of(loops, [&](const Loop *loop) { return keeps_values(loop); }) &&
                          keep_to_columns();
    }

    int64_t count = 0;
    bool are_independent = false;

    void keep_one(Value *lane)
    {
        vector<std::pair<Value *, const Loop *>> moved, counters;
        for (const Access &access : accesses)
            if (access.is_local() && steps.count(access.base) && loop_of(access.block()))
                moved.emplace_back(access.value, loop_of(access.block()));
        for (const Loop *loop : loops)
            counters.emplace_back(evolution.count(loop).counter, loop);
        for (auto [access, loop] : moved)
            access->args[0] = in_first_column(access->args[0], loop, Inserter(function, access));
        for (auto [counter, loop] : counters) {
            Value *own =
                Inserter(function, loop->preheader, counter->location).convert(lane, counter->type);
            counter->args[loop->header->index_of(loop->preheader)] = own;
            loop->header->test =
                Inserter(function, loop->header, counter->location)
                    .compare(loop->header->successors[0] == loop->body ? EQ_EXPR : NE_EXPR, counter,
                             own);
        }
    }

private:
    Function &function;
    ScalarEvolution &evolution;
    vector<Access> accesses;
    vector<const Loop *> loops;
    std::map<const Value *, int64_t> steps; // from one column to the next, of what they write

    // 0 unless it counts from 0 by 1 to a constant, and carries nothing else.
    int64_t trips_of(const Loop *loop)
    {
        const Count &range = evolution.count(loop);
        if (!range.known || loop->has_other_exits || loop->test != loop->header ||
            !loop->preheader || loop->header->phis().size() != 1 || range.first != 0 ||
            !assumes_nothing(evolution, range.trips()) ||
            evolution.at(range.counter, loop->body) != evolution.index(loop))
            return 0;
        int64_t trips = range.trips().as_constant().value_or(0);
        return trips >= FEWEST_LANES && trips <= MOST_LANES ? trips : 0;
    }

    const Loop *loop_of(const Block *block) const
    {
        auto found = std::find_if(loops.begin(), loops.end(),
                                  [&](const Loop *loop) { return loop->contains(block); });
        return found == loops.end() ? nullptr : *found;
    }

    bool has_only_stores() const
    {
        return !function.irreducible && !mixes_math_errors(function) &&
               all_of(function.values(), [](const Value *value) {
                   return value->op == Op::store || value->op == Op::fill ||
                          value->op == Op::copy || !has_effect(value);
               });
    }

    bool keeps_values(const Loop *loop) const
    {
        auto is_inside = [&](const Value *value) {
            return value && value->block && loop->contains(value->block);
        };
        return all_of(function.blocks, [&](const Block *block) {
            return loop->contains(block) ||
                   (!is_inside(block->test) && !any_of(block->values, [&](const Value *user) {
                       return any_of(user->args, is_inside);
                   }));
        });
    }

    int64_t step_of(const Access &access, const Loop *loop)
    {
        return access.offset.coefficient(*evolution.index(loop).as_atom())
            .as_constant()
            .value_or(0);
    }

    bool keep_to_columns()
    {
        for (const Access &access : accesses) {
            const Loop *loop = loop_of(access.block());
            bool is_known = access.is_local() || access.base->op == Op::parameter;
            if (access.writes() ? !is_known || (!loop && !access.is_local())
                                : !is_known && !object_of(access.base))
                return false;
            if (access.writes() && loop)
                steps[access.base] = step_of(access, loop);
        }
        return all_of(accesses, [&](const Access &access) {
            return !steps.count(access.base) || is_in_column(access);
        });
    }

    bool is_in_column(const Access &access)
    {
        const Loop *loop = loop_of(access.block());
        if (!loop)
            return access.value->op == Op::fill && access.offset == 0 &&
                   access.width == access.base->size;
        int64_t step = steps.at(access.base), row = step * count;
        Poly rest = access.offset - evolution.index(loop) * step;
        auto width = access.width.as_constant();
        return step > 0 && width &&
               (access.value->op == Op::load || access.value->op == Op::store) &&
               is_in_body(loop, access.block()) && assumes_nothing(evolution, access.offset) &&
               step_of(access, loop) == step && rest.variable_part().content() % row == 0 &&
               (rest.constant_term() % row + row) % row + *width <= step &&
               (!access.is_local() || is_plain_in_counter(access.address, loop));
    }

    // Whether the counter reaches the value only through arithmetic that its polynomial shows. What
    // picks the row must not change with the column.
    bool is_plain_in_counter(Value *value, const Loop *loop)
    {
        if (!value->block || !loop->contains(value->block) ||
            value == evolution.count(loop).counter)
            return true;
        Poly poly = evolution.value(value);
        if (!all_of(poly.atoms(),
                    [&](int atom) {
                        return evolution.atom(atom).kind == Atom::index ||
                               !evolution.varies_with(Poly::of_atom(atom), loop);
                    }) ||
            !(is_integer(value->type) || is_pointer(value->type)))
            return false;
        if (value->op == Op::phi)
            return poly.as_atom() && evolution.atom(*poly.as_atom()).kind == Atom::index;
        return (value->op == Op::convert || value->op == Op::subscript ||
                value->is(Op::binary, PLUS_EXPR) || value->is(Op::binary, POINTER_PLUS_EXPR) ||
                value->is(Op::binary, MULT_EXPR)) &&
               all_of(value->args, [&](Value *arg) { return is_plain_in_counter(arg, loop); });
    }

    Value *in_first_column(Value *value, const Loop *loop, const Inserter &at)
    {
        if (!value->block || !loop->contains(value->block))
            return value;
        if (value->op == Op::phi)
            return value->block == loop->header ? function.integer(value->type, 0) : value;
        Value *copy = function.copy(value, at.where());
        for (Value *&arg : copy->args)
            arg = in_first_column(arg, loop, at);
        return at.insert(copy);
    }
};

} // namespace

int count_lanes(Callee &callee)
{
    if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(callee.decl))) || callee.function.loops.empty())
        return 0;
    Lanes lanes(callee);
    return lanes.are_independent ? (int)lanes.count : 0;
}

void keep_one_lane(Callee &copy, const Callee &callee, int parameter_count)
{
    copy.decl = callee.decl;
    copy.function.copy_from(callee.function);
    analyse_graph(copy.function);
    Value *lane = copy.function.make(Op::parameter, scalar_type(integer_type_node));
    lane->number = parameter_count;
    Lanes(copy).keep_one(lane);
    copy.evolution.refresh();
}

} // namespace offload
