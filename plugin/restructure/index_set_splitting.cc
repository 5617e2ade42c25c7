// Cuts a loop's range around the one iteration that writes what all of them read.
//
//     for (i = 0; i < n; i++)            for (i = 0; i < min(n, k); i++) <the body>
//         a[i] = f(a[i], a[k]);    =>    for (i = max(0, k); i < min(n, k + 1); i++) <the body>
//                                        for (i = max(0, k + 1); i < n; i++) <the body>
//
// The iterations keep their order, so this is right wherever the cut falls.  The outer loop becomes
// three regions.  An inner loop becomes three loops within each of them.
#include "ir/graph.h"
#include "ir/inserter.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum Part { BEFORE, AT, AFTER };

// A loop that counts up by one, or a copy of it that the graph's analysis has not seen yet.
struct Range {
    Block *preheader, *header;
    Value *counter, *bound;
    bool inclusive;
};

std::optional<Range> range_of(const Nest &nest, const Loop *loop)
{
    const Count &count = nest.evolution().count(loop);
    if (!count.known || loop->has_other_exits || loop->test != loop->header ||
        loop->body != loop->header->successors[0] || loop->preheader->successors.size() != 1 ||
        loop->header->phis().size() != 1 || !is_integer(count.counter->type) ||
        (TYPE_UNSIGNED(count.counter->type) && TYPE_PRECISION(count.counter->type) < 64) ||
        any_of(loop->header->values, has_effect) || !contains(count.test->args, count.counter) ||
        (count.relation != LT_EXPR && count.relation != LE_EXPR) ||
        nest.evolution().progression(count.counter, loop)->step != 1)
        return {};
    auto is_inside = [&](const Value *value) { return value && loop->contains(value); };
    for (const Block *block : nest.function.blocks)
        if (!loop->contains(block) &&
            (is_inside(block->test) ||
             any_of(block->values, [&](Value *value) { return any_of(value->args, is_inside); })))
            return {};
    return Range{loop->preheader, loop->header, count.counter, count.bound,
                 count.relation == LE_EXPR};
}

// The value of `index` at which the address `moving` is the address `still`, if that is a constant
// away from one of the host's variables, or from 0.
std::optional<Poly> meeting_point(ScalarEvolution &evolution, int index, const Poly &moving,
                                  const Poly &still)
{
    Poly stride = moving.coefficient(index);
    if (stride == 0 || !evolution.is_fixed(stride))
        return {};
    auto [distance, rest] = (still - moving).divide(stride);
    Poly point = distance + Poly::of_atom(index);
    auto variable = point.variable_part().as_atom();
    bool is_simple =
        point.as_constant() || (variable && evolution.atom(*variable).kind == Atom::input &&
                                is_integer(evolution.atom(*variable).value->type));
    return rest == 0 && is_simple ? std::optional(point) : std::nullopt;
}

std::optional<Poly> meeting_point(ScalarEvolution &evolution, const Loop *loop, const Access &write,
                                  const Access &read)
{
    int index = *evolution.index(loop).as_atom();
    if (write.start == read.start) {
        auto point = meeting_point(evolution, index, write.offset, read.offset);
        return point && !prove_independent(evolution, loop, write, read) ? point : std::nullopt;
    }
    if (write.base->op != Op::load || read.base->op != Op::load || write.offset != read.offset)
        return {};
    auto entry = [&](const Value *row) { return evolution.at(row->args[0], row->block); };
    return meeting_point(evolution, index, entry(write.base), entry(read.base));
}

std::optional<Poly> find_split_point(const Nest &nest, const Loop *loop)
{
    if (!range_of(nest, loop))
        return {};
    for (const Access &write : nest.accesses())
        for (const Access &read : nest.accesses())
            if (write.writes() && !read.writes() && loop->contains(write.value) &&
                loop->contains(read.value))
                if (auto point = meeting_point(nest.evolution(), loop, write, read))
                    return point;
    return {};
}

void narrow(Nest &nest, const Range &range, const Poly &point, Part part)
{
    Function &function = nest.function;
    tree type = range.counter->type;
    auto past_point = [&](const Inserter &at, int distance) {
        Value *amount = function.integer(type, point.constant_term() + distance);
        if (point.as_constant())
            return amount;
        Value *variable = nest.evolution().atom(*point.variable_part().as_atom()).value;
        return at.binary(PLUS_EXPR, at.convert(variable, type), amount);
    };
    if (part != BEFORE) {
        Inserter at(function, range.preheader, range.header->test->location);
        Value *&start = range.counter->args[range.header->index_of(range.preheader)];
        start = at.binary(MAX_EXPR, start, past_point(at, part == AFTER));
    }
    if (part != AFTER) {
        Inserter at(function, range.header, range.header->test->location);
        Value *end = at.binary(PLUS_EXPR, range.bound, function.integer(type, range.inclusive));
        end = at.binary(MIN_EXPR, end, past_point(at, part == AT));
        range.header->test = at.compare(LT_EXPR, range.counter, end);
    }
    // The point and the value after it fit the counter.
    int64_t largest = (int64_t(1) << std::min(TYPE_PRECISION(type) - 1, 62)) - 2;
    nest.required.add({{point, Poly(largest) - point}, {}});
}

// Puts a copy of the loop before it, and gives the loop a new preheader.
Range copy_before(Function &function, const Loop *loop, Range &range)
{
    std::map<Block *, Block *> blocks = {{loop->exit, function.add_block()}};
    std::map<Value *, Value *> values;
    for (Block *block : loop->blocks) {
        Block *copy = blocks[block] = function.add_block();
        copy->source = block->source;
        for (Value *value : block->values)
            copy->values.push_back(values[value] = function.copy(value, copy));
    }
    auto mapped = [](auto &copies, auto *item) { return copies.count(item) ? copies[item] : item; };
    for (Block *block : loop->blocks) {
        Block *copy = blocks[block];
        copy->test = mapped(values, block->test);
        for (Value *value : copy->values)
            for (Value *&arg : value->args)
                arg = mapped(values, arg);
        for (Block *next : block->successors)
            copy->successors.push_back(mapped(blocks, next));
        for (Block *previous : block->predecessors)
            copy->predecessors.push_back(mapped(blocks, previous));
    }
    Range copy = {range.preheader, blocks[range.header], values[range.counter],
                  mapped(values, range.bound), range.inclusive};
    Block *between = blocks[loop->exit];
    copy.preheader->successors = {copy.header};
    between->predecessors = {copy.header};
    between->successors = {range.header};
    range.header->predecessors[range.header->index_of(range.preheader)] = between;
    range.preheader = between;
    return copy;
}

// Cuts the first innermost loop that gains from it.
bool split_inner_loop(Nest &nest)
{
    for (const Loop *loop : nest.function.loops) {
        auto point =
            loop->parent && loop->children.empty() ? find_split_point(nest, loop) : std::nullopt;
        if (!point)
            continue;
        Range range = *range_of(nest, loop);
        for (Part part : {BEFORE, AT})
            narrow(nest, copy_before(nest.function, loop, range), *point, part);
        narrow(nest, range, *point, AFTER);
        return true;
    }
    return false;
}

} // namespace

Pieces split_index_set(const Nest &whole)
{
    if (!can_be_in_pieces(whole) || !find_split_point(whole, whole.loop()))
        return {};
    LoopRequest request = whole.request;
    request.is_part_of_range = true;
    Pieces pieces;
    for (Part part : {BEFORE, AT, AFTER}) {
        pieces.push_back(plan_piece(request, [&](Nest &nest) {
            Poly point = *find_split_point(nest, nest.loop());
            nest.rewrite([&] { return split_inner_loop(nest); });
            return nest.rewrite([&] {
                narrow(nest, *range_of(nest, nest.loop()), point, part);
                return true;
            });
        }));
        if (!pieces.back())
            return {};
    }
    return pieces;
}

} // namespace offload
