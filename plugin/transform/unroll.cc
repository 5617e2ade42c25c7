// Unrolls short loops where that turns an array into registers: the loop walks a local, or it adds
// to elements that stay the same throughout the loop around it.
#include "ir/graph.h"
#include "transform/transform.h"

namespace offload {
namespace {

enum { MOST_TRIPS = 8, MOST_ADDED_VALUES = 1000 };

std::optional<int64_t> few_trips(const Nest &nest, const Loop *loop)
{
    const Count &count = nest.evolution().count(loop);
    auto trips = count.known ? count.trips().as_constant() : std::nullopt;
    bool is_plain =
        loop->parent && loop->preheader && loop->latch && loop->test == loop->header &&
        !loop->has_other_exits && count.trips().facts.empty() &&
        !(loop->header->source && loop->header->source->standing != Standing::candidate);
    return is_plain && trips > 0 && trips <= MOST_TRIPS ? trips : std::nullopt;
}

bool can_unroll_all(const Nest &nest, const Loop *loop)
{
    return few_trips(nest, loop) &&
           all_of(loop->children, [&](const Loop *child) { return can_unroll_all(nest, child); });
}

// Whether unrolling would give every access to the local a constant offset.
bool would_become_scalars(const Nest &nest, const Value *local)
{
    return !local->is_private_copy && all_of(nest.accesses(), [&](const Access &access) {
        return access.base != local || all_of(access.offset.atoms(), [&](int number) {
                   const Atom &atom = nest.evolution().atom(number);
                   return atom.kind == Atom::index && can_unroll_all(nest, atom.loop) &&
                          nest.evolution().count(atom.loop).first.as_constant();
               });
    });
}

bool gains(const Nest &nest, const Loop *loop)
{
    ScalarEvolution &evolution = nest.evolution();
    Poly index = evolution.index(loop);
    return any_of(nest.accesses(), [&](const Access &access) {
        Poly stride = access.offset.coefficient(*index.as_atom());
        if (stride == 0 || !loop->contains(access.value))
            return false;
        if (access.is_local())
            return would_become_scalars(nest, access.base);
        return nest.updates().count(access.value) && loop->children.empty() &&
               loop->parent->parent && !few_trips(nest, loop->parent) &&
               !evolution.varies_with(access.start + access.offset - stride * index, loop->parent);
    });
}

size_t values_in(const Loop *loop)
{
    size_t count = 0;
    for (const Block *block : loop->blocks)
        count += block->values.size();
    return count;
}

// Puts a copy of one trip before the loop, and returns the block that then leads into it.
Block *peel(Function &function, const Loop *loop, Block *before)
{
    Block *header = loop->header;
    size_t entry = header->index_of(before);
    std::map<const Block *, Block *> blocks;
    std::map<const Value *, Value *> values;
    for (Value *phi : header->phis())
        values[phi] = phi->args[entry];
    vector<Value *> made;
    for (const Block *block : loop->blocks) {
        Block *own = blocks[block] = function.add_block();
        own->source = block == header ? nullptr : block->source;
        for (const Value *value : block->values)
            if (!values.count(value))
                own->values.push_back(made.emplace_back(values[value] = function.copy(value, own)));
    }
    auto renamed = [&](Value *value) { return values.count(value) ? values[value] : value; };
    for (Value *value : made)
        std::transform(value->args.begin(), value->args.end(), value->args.begin(), renamed);
    for (const Block *block : loop->blocks) {
        Block *own = blocks[block];
        own->test = block == header || !block->test ? nullptr : renamed(block->test);
        for (Block *next : block == header ? vector{loop->body} : block->successors)
            own->successors.push_back(next == header ? header : blocks[next]);
        for (const Block *earlier : block == header ? vector{before} : block->predecessors)
            own->predecessors.push_back(block == header ? before : blocks[earlier]);
    }
    vector<Value *> starts;
    for (const Value *phi : header->phis())
        starts.push_back(renamed(phi->args[header->index_of(loop->latch)]));
    for (size_t k = 0; k < starts.size(); k++)
        header->values[k]->args[entry] = starts[k];
    *std::find(before->successors.begin(), before->successors.end(), header) = blocks[header];
    return header->predecessors[entry] = blocks[loop->latch];
}

bool stays_inside(const Loop *loop)
{
    return all_of(loop->blocks, [&](const Block *block) {
        return block == loop->header ||
               all_of(block->successors, [&](const Block *next) { return loop->contains(next); });
    });
}

} // namespace

// Inner loops go first, since their copies would otherwise each be unrolled.
MaybeDiagnostic unroll_short_loops(Nest &nest)
{
    size_t added = 0;
    auto unroll_some = [&] {
        vector<std::pair<const Loop *, int64_t>> chosen;
        for (const Loop *loop : nest.function.loops) {
            auto trips = few_trips(nest, loop);
            if (!trips || !stays_inside(loop) || !gains(nest, loop) ||
                added + *trips * values_in(loop) > MOST_ADDED_VALUES)
                continue;
            erase_if(chosen, [&](const auto &outer) { return outer.first->contains(loop); });
            chosen.emplace_back(loop, *trips);
            added += *trips * values_in(loop);
        }
        for (auto [loop, trips] : chosen) {
            Block *header = loop->header;
            Block *before = header->predecessors[1 - header->index_of(loop->latch)];
            for (int64_t k = 0; k < trips; k++)
                before = peel(nest.function, loop, before);
            header->test = nest.function.integer(bool_type(), header->successors[0] != loop->body);
            header->source = nullptr;
        }
        return !chosen.empty();
    };
    while (nest.rewrite(unroll_some)) {
    }
    return {};
}

} // namespace offload
