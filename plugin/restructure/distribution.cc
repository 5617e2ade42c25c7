// Makes parallel loops out of one that is not.
//
//     for (i...) {                           for (i...) r[i] = f(i);
//         r[i] = f(i);               =>      for (j...)
//         for (j...)                             for (i...)
//             a[i][j] = a[i-1][j] + r[i-1];          a[i][j] = a[i-1][j] + r[i-1];
//     }
//
// Each piece is a slice of the whole loop.
#include "ir/control.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/sources.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum { MOST_STATEMENTS = 8 }; // each run of them may be lifted and analysed twice

// Copies the computation of a value to the end of a block, with some values replaced.
class Copier {
public:
    Copier(Function &function, std::map<Value *, Value *> copies, vector<Value *> &list,
           Block *block, const Loop *unless_in = nullptr)
        : function(function), copies(std::move(copies)), list(list), block(block),
          unless_in(unless_in)
    {
    }

    Value *copy(Value *value)
    {
        if (copies.count(value))
            return copies[value];
        if (!value->block || (unless_in && is_in_body(unless_in, value->block)))
            return value;
        Value *made = function.copy(value, block);
        for (Value *&arg : made->args)
            arg = copy(arg);
        list.push_back(made);
        return copies[value] = made;
    }

private:
    Function &function;
    std::map<Value *, Value *> copies;
    vector<Value *> &list;
    Block *block;
    const Loop *unless_in; // values in its body stay
};

bool is_computed_from(const Value *value, const Value *counter)
{
    auto is_no_phi = [](const Value *source) { return source->op != Op::phi; };
    return all_of(sources(value, is_no_phi),
                  [&](const Value *source) { return source == counter || is_no_phi(source); });
}

// A rectangular nest with nothing carried but its counters, and no effect but in the inner body.
bool can_interchange(Nest &nest)
{
    const Loop *outer = nest.loop();
    if (outer->children.size() != 1 || !nest.function.exit->values.empty())
        return false;
    const Loop *inner = outer->children[0];
    for (const Loop *loop : {outer, inner}) {
        const Count &count = nest.evolution().count(loop);
        if (loop->header->phis().size() != 1 || loop->test != loop->header ||
            loop->initial(count.counter)->block || !nest.evolution().is_fixed(count.last) ||
            !is_computed_from(loop->next(count.counter), count.counter) ||
            !is_computed_from(count.test, count.counter) ||
            loop->body != loop->header->successors[0] || !loop->body->phis().empty())
            return false;
    }
    // Loads move into the inner body, where one beside a store to its place would pass for an
    // update.
    for (const Access &read : nest.accesses())
        if (!is_in_body(inner, read.block()) && any_of(nest.accesses(), [&](const Access &write) {
                return write.writes() && write.start + write.offset == read.start + read.offset;
            }))
            return false;
    return all_of(outer->blocks, [&](Block *block) {
        return is_in_body(inner, block) || (!any_of(block->values, has_effect) &&
                                            (block == outer->header || block == inner->header ||
                                             (!block->test && block->phis().empty())));
    });
}

// The stages then prove the new outer loop parallel.  That also shows the change to be right: all
// that depends on each other lies in one of its iterations, in the old order.
bool interchange(Nest &nest)
{
    if (!can_interchange(nest))
        return false;
    Function &function = nest.function;
    const Loop *loops[] = {nest.loop(), nest.loop()->children[0]};
    Value *old[] = {loops[0]->header->phis()[0], loops[1]->header->phis()[0]};
    Value *tests[] = {loops[0]->header->test, loops[1]->header->test};
    std::map<Value *, Value *> moved;
    for (int k = 0; k < 2; k++) {
        Value *phi = moved[old[1 - k]] = function.add_phi(loops[k]->header, old[1 - k]->type);
        phi->name = old[1 - k]->name;
        phi->args.resize(2);
    }
    vector<Value *> body;
    for (Block *block : loops[1]->blocks)
        if (block != loops[1]->header)
            body.insert(body.end(), block->values.begin(), block->values.end());
    for (int k = 0; k < 2; k++) {
        Block *header = loops[k]->header, *latch = loops[k]->latch;
        Value *counter = old[1 - k], *phi = moved[counter];
        phi->args[header->index_of(loops[k]->preheader)] = loops[1 - k]->initial(counter);
        phi->args[header->index_of(latch)] =
            Copier(function, moved, latch->values, latch).copy(loops[1 - k]->next(counter));
        header->test = Copier(function, moved, header->values, header).copy(tests[1 - k]);
    }
    vector<Value *> sunk, &first = loops[1]->body->values;
    Copier sinker(function, moved, sunk, loops[1]->body, loops[1]);
    for (Value *value : body)
        for (Value *&arg : value->args)
            arg = sinker.copy(arg);
    for (Block *block : loops[1]->blocks)
        if (block != loops[1]->header && block->test)
            block->test = sinker.copy(block->test);
    first.insert(first.begin(), sunk.begin(), sunk.end());
    nest.interchanged = true;
    return true;
}

} // namespace

std::optional<Conditions> prove_split(Nest &whole, const Slice &early, const Slice &late)
{
    Conditions conditions;
    for (const Access &a : whole.accesses())
        for (const Access &b : whole.accesses()) {
            if (!early.count(a.value->id) || !late.count(b.value->id) || a.is_local() ||
                b.is_local())
                continue;
            // The later piece's checks are made before the earlier one runs.
            if (a.writes() && b.start == a.start && !is_real(b.value->type) && b.reads() &&
                whole.evolution().is_fixed(b.offset))
                return {};
            auto proof =
                prove_apart(whole.evolution(), whole.loop(), a, b,
                            comes_first(a.value, b.value) ? Pairs::b_before : Pairs::b_not_after);
            if (!proof)
                return {};
            conditions.add(*proof);
            for (const InPlace &pair : proof->disjoint_or_same)
                conditions.disjoint.emplace_back(pair.a, pair.b);
        }
    return conditions;
}

bool can_be_in_pieces(const Nest &whole)
{
    bool follows_pointers = any_of(whole.accesses(), [&](const Access &access) {
        return !whole.evolution().is_fixed(access.start);
    });
    return has_simple_loops(whole) &&
           whole.evolution().is_fixed(whole.evolution().count(whole.loop()).trips()) &&
           !any_of(whole.function.values(),
                   [](Value *value) { return value->op == Op::call || shows_order(value); }) &&
           !any_of(whole.accesses(), [&](const Access &access) {
               return access.is_local() || (follows_pointers && (access.flags & OFFLOAD_POINTERS));
           });
}

namespace {

// The loop's effects, in order.  None if it cannot be distributed.
class Statements {
public:
    explicit Statements(Nest &whole) : whole(whole), values(whole.function.values())
    {
        erase_if(values, [](Value *value) { return !has_effect(value); });
        if (values.size() > MOST_STATEMENTS || !can_be_in_pieces(whole) ||
            mixes_math_errors(whole.function))
            values.clear();
    }

    size_t size() const { return values.size(); }

    Slice slice(size_t first, size_t last) const
    {
        return slice_for(whole, {values.begin() + (long)first, values.begin() + (long)last});
    }

    std::optional<Conditions> prove_cut(size_t at) const
    {
        return at == 0 || at == size() ? Conditions()
                                       : prove_split(whole, slice(0, at), slice(at, size()));
    }

    // Of the deepest loop that it needs.
    int depth_of(size_t statement) const
    {
        int depth = 0;
        for (int id : slice(statement, statement + 1))
            if (const Loop *loop = whole.function.value_with(id)->block->loop)
                depth = std::max(depth, loop->depth);
        return depth;
    }

    std::unique_ptr<const Region> plan(size_t first, size_t last, bool swaps = false) const
    {
        Slice kept = slice(first, last);
        return plan_piece(whole.request, [&](Nest &nest) {
            keep_only(nest, kept);
            return !swaps || nest.rewrite([&] { return interchange(nest); });
        });
    }

private:
    Nest &whole;
    vector<Value *> values;
};

} // namespace

Pieces isolate_deepest(Nest &whole)
{
    Statements statements(whole);
    vector<int> depths;
    for (size_t k = 0; k < statements.size(); k++)
        depths.push_back(statements.depth_of(k));
    auto deepest = std::max_element(depths.begin(), depths.end());
    if (depths.size() < 2 || std::count(depths.begin(), depths.end(), *deepest) > 1)
        return {};
    size_t at = deepest - depths.begin();
    auto before = statements.prove_cut(at), after = statements.prove_cut(at + 1);
    std::unique_ptr<const Region> main = before && after ? statements.plan(at, at + 1) : nullptr;
    if (!main || !main->schedule.versions[0].inner_reduction.loop ||
        main->schedule.versions[0].flat.size() < 2)
        return {};
    Pieces pieces;
    if (at > 0)
        pieces.push_back(statements.plan(0, at));
    pieces.push_back(std::move(main));
    if (at + 1 < statements.size())
        pieces.push_back(statements.plan(at + 1, statements.size()));
    whole.required.add(*before);
    whole.required.add(*after);
    return contains(pieces, nullptr) ? Pieces() : std::move(pieces);
}

Pieces distribute(Nest &whole)
{
    Statements statements(whole);
    std::map<size_t, Conditions> cuts = {{statements.size(), {}}};
    for (size_t at = 1; at < statements.size(); at++)
        if (auto proof = statements.prove_cut(at))
            cuts[at] = *proof;

    Pieces pieces;
    for (size_t first = 0; first < statements.size();) {
        std::unique_ptr<const Region> piece;
        auto cut = cuts.rbegin();
        for (; cut != cuts.rend() && cut->first > first; ++cut) {
            bool is_all = first == 0 && cut->first == statements.size();
            for (int swaps = is_all; swaps < 2 && !piece; swaps++)
                if (!swaps || !whole.loop()->children.empty())
                    piece = statements.plan(first, cut->first, swaps);
            if (piece)
                break;
        }
        if (!piece)
            return {};
        pieces.push_back(std::move(piece));
        whole.required.add(cut->second);
        first = cut->first;
    }
    return pieces;
}

} // namespace offload
