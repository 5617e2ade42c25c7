// Makes one loop of several that have the same trips.
//
//     for (i...) r[i] -= alpha * q[i];             for (i...) {
//     for (i...) rr += r[i] * r[i];         =>         r[i] -= alpha * q[i];
//                                                      rr += r[i] * r[i];
//                                                  }
//
// The stages then prove that its points are independent.  That also shows the change to be right:
// all that depends on each other lies in one point, in the old order.
#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "restructure/launch_plan.h"
#include "restructure/restructure.h"

namespace offload {
namespace {

enum { MOST_OPERATIONS = 400 }; // of a point; with more, fewer threads would be resident

// The blocks of a loop outside the next one, in order: up to that one, and after it.
struct Level {
    const Loop *loop;
    vector<Block *> before, after;
};

// Empty unless the first so many loops are a perfect nest, each with its test in its header.
vector<Level> levels_of(const Nest &nest, size_t depth)
{
    vector<Level> levels;
    for (const Loop *loop = nest.loop(); levels.size() < depth; loop = loop->children[0]) {
        if (loop->test != loop->header || loop->body != loop->header->successors[0] ||
            loop->has_other_exits || !loop->preheader || !loop->latch ||
            loop->latch == loop->header || any_of(loop->header->values, has_effect))
            return {};
        Level &level = levels.emplace_back(Level{loop, {}, {}});
        if (levels.size() == depth)
            break;
        if (loop->children.size() != 1)
            return {};
        for (Block *block : loop->blocks) {
            if (block->loop != loop || block == loop->header)
                continue;
            if (block->test || !block->phis().empty() || any_of(block->values, has_effect))
                return {};
            (block->order < loop->children[0]->header->order ? level.before : level.after)
                .push_back(block);
        }
    }
    return levels;
}

// Adds a nest's values to another's, each in its corresponding place.
class Splicer {
public:
    Splicer(Function &function, vector<Level> own, const Function &other, vector<Level> others)
        : function(function), other(other), own(std::move(own)), others(std::move(others))
    {
    }

    // Returns the two tests of each level.
    vector<std::pair<Value *, Value *>> splice()
    {
        place_blocks();
        for (const Block *block : other.blocks)
            for (const Value *value : block->values)
                add_copy(value);
        for (Value *made : copies)
            for (Value *&arg : made->args)
                arg = copy_of(arg);
        join_bodies();
        vector<std::pair<Value *, Value *>> tests;
        for (size_t k = 0; k < own.size(); k++)
            tests.emplace_back(own[k].loop->header->test, copy_of(others[k].loop->header->test));
        return tests;
    }

private:
    Function &function;
    const Function &other;
    vector<Level> own, others;
    std::map<const Block *, Block *> places;
    std::map<const Value *, Value *> values;
    vector<Value *> copies;

    void place_blocks()
    {
        const Loop *outer = others[0].loop;
        for (const Block *block : other.blocks)
            places[block] = is_in_body(others.back().loop, block) ? function.add_block()
                            : block->order < outer->header->order ? own[0].loop->preheader
                                                                  : function.exit;
        for (size_t k = 0; k < own.size(); k++) {
            places[others[k].loop->header] = own[k].loop->header;
            for (const Block *block : others[k].before)
                places[block] = own[k + 1].loop->preheader;
            for (const Block *block : others[k].after)
                places[block] = own[k].loop->latch;
        }
    }

    void add_copy(const Value *value)
    {
        Block *place = places.at(value->block);
        Value *made = values[value] = copies.emplace_back(function.copy(value, place));
        bool is_phi = value->op == Op::phi;
        place->values.insert(is_phi ? place->values.begin() : place->values.end(), made);
        for (size_t k = 0; is_phi && k < own.size(); k++)
            if (value->block == others[k].loop->header) {
                made->args[place->index_of(own[k].loop->preheader)] =
                    others[k].loop->initial(value);
                made->args[place->index_of(own[k].loop->latch)] = others[k].loop->next(value);
            }
    }

    Value *copy_of(const Value *value)
    {
        if (!values.count(value))
            values[value] = value->op == Op::constant    ? function.constant(value->node)
                            : value->op == Op::undefined ? function.undefined(value->type)
                            : value->op == Op::input     ? function.input(value->node)
                                                         : function.copy(value, nullptr);
        return values[value];
    }

    void join_bodies()
    {
        const Loop *first = own.back().loop, *second = others.back().loop;
        for (const Block *block : second->blocks) {
            if (block == second->header)
                continue;
            Block *made = places.at(block);
            made->test = block->test ? copy_of(block->test) : nullptr;
            for (const Block *next : block->successors)
                made->successors.push_back(places.at(next));
            for (const Block *previous : block->predecessors)
                made->predecessors.push_back(previous == second->header ? first->latch
                                                                        : places.at(previous));
        }
        first->latch->successors = {places.at(second->body)};
        first->header->predecessors[first->header->index_of(first->latch)] =
            places.at(second->latch);
    }
};

// Loads outside the innermost body change places with the other nest's stores.  One of a fixed
// place is checked against all stores anyway.
bool keeps_outer_loads(const Nest &nest, const Loop *innermost, const Nest &other)
{
    return all_of(nest.accesses(), [&](const Access &load) {
        return is_in_body(innermost, load.block()) || nest.evolution().fixed_load(load.value) ||
               !any_of(other.accesses(), [&](const Access &store) {
                   return store.writes() &&
                          alias_sets_conflict_p(store.value->alias, load.value->alias);
               });
    });
}

bool are_same_tests(Nest &nest, Value *a, Value *b)
{
    if (a->op != Op::compare || !b->is(Op::compare, a->code))
        return false;
    for (size_t k = 0; k < 2; k++) {
        if (a->args[k]->type != b->args[k]->type || !is_integer(a->args[k]->type))
            return false;
        Poly difference =
            nest.evolution().at(a->args[k], a->block) - nest.evolution().at(b->args[k], b->block);
        if (difference.as_constant() != 0)
            return false;
        nest.required.add_facts(nest.evolution(), difference);
    }
    return true;
}

bool append(Nest &nest, const Nest &later, size_t depth)
{
    vector<Level> own = levels_of(nest, depth), others = levels_of(later, depth);
    if (own.empty() || others.empty() || !keeps_outer_loads(nest, own.back().loop, later) ||
        !keeps_outer_loads(later, others.back().loop, nest))
        return false;
    vector<std::pair<Value *, Value *>> tests;
    nest.patch([&] {
        tests = Splicer(nest.function, own, later.function, others).splice();
        return true;
    });
    return all_of(tests, [&](auto both) { return are_same_tests(nest, both.first, both.second); });
}

// Whether it moves with the points, and so is no small table that the cache would keep.
bool is_streamed(const Nest &nest, const Access &access)
{
    return all_of(nest.function.loops, [&](const Loop *loop) {
        return nest.evolution().varies_with(access.start + access.offset, loop);
    });
}

// The elements that a point touches; those within a few bytes of each other count as one.
size_t count_streams(const Nest &nest)
{
    enum { NEAR = 32 };
    vector<Poly> streams;
    for (const Access &access : nest.accesses())
        if (Poly place = access.start + access.offset;
            is_streamed(nest, access) && !any_of(streams, [&](const Poly &known) {
                return std::abs((place - known).as_constant().value_or(NEAR)) < NEAR;
            }))
            streams.push_back(place);
    return streams.size();
}

// Whether it is as parallel as its members, and leaves what they do.
bool is_as_good(const Region &region, const Fusion &fusion)
{
    const Nest &nest = *region.nest;
    size_t streams = 0, results = 0, finals = 0;
    for (const Launch *member : fusion.members) {
        streams += count_streams(*member->pieces[0]->nest);
        results += member->pieces[0]->nest->results.size();
        finals += member->pieces[0]->nest->finals.size();
    }
    return is_proved_parallel(region) &&
           region.schedule.versions[0].flat.size() == nest.function.loops.size() &&
           count_streams(nest) < streams && nest.results.size() == results &&
           nest.finals.size() == finals && nest.function.values().size() <= MOST_OPERATIONS &&
           !mixes_math_errors(nest.function) && (!fusion.launch.future || can_leave_future(nest));
}

bool can_be_fused(const Launch &launch, const Launch &first)
{
    const Region &region = *launch.pieces[0];
    const vector<const Loop *> &flat = region.schedule.versions[0].flat;
    auto device_of = [](const Launch &of) {
        return of.request().source.directive ? of.request().source.directive->device : OFFLOAD_AUTO;
    };
    return launch.is_plain() && !launch.request().spans_worksharing &&
           device_of(launch) == device_of(first) && region.nest->privates.empty() &&
           region.nest->promoted_scalars.empty() &&
           flat.size() == region.nest->function.loops.size() &&
           flat.size() == first.pieces[0]->schedule.versions[0].flat.size() &&
           !any_of(region.nest->function.values(),
                   [](Value *value) { return value->op == Op::call || shows_order(value); });
}

} // namespace

bool plan_fusion(Fusion &fusion)
{
    const Launch &first = *fusion.members[0];
    LoopRequest request = {fusion.members.back()->request().host_loop, fusion.source};
    request.shortcut = OFFLOAD_FUSION;
    request.may_inspect = false;
    for (const Launch *member : fusion.members) {
        const Future *awaited = member->request().awaited;
        if (!can_be_fused(*member, first) ||
            (awaited && request.awaited && awaited != request.awaited))
            return false;
        request.awaited = awaited ? awaited : request.awaited;
        fusion.launch.future = member->future ? member->future : fusion.launch.future;
    }
    std::unique_ptr<Nest> nest;
    for (const Launch *member : fusion.members) {
        std::unique_ptr<Nest> own = lift_nest(member->request()).value;
        if (own && !nest)
            nest = own->copy(request);
        else if (!own || !append(*nest, *own, first.pieces[0]->schedule.versions[0].flat.size()))
            return false;
    }
    nest->rewrite([&] { return nest->loop()->header->source = &fusion.source; });
    std::unique_ptr<const Region> region = plan_piece(std::move(nest));
    if (!region || !is_as_good(*region, fusion))
        return false;
    fusion.launch.pieces.push_back(std::move(region));
    return true;
}

} // namespace offload
