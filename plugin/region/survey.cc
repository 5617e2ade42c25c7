// Bounds an index that comes from data, so that a check can tell x[col[k]] from a y that shares its
// allocation.  A slice of the loop finds the index's range, and leaves it in two host variables.
#include "emit/runtime.h"
#include "ir/inserter.h"
#include "region/found.h"

namespace offload {
namespace {

// The integer load that an address depends on, if there is just one.
Value *index_of_gather(Evolution &evolution, const Access &read)
{
    Value *index = nullptr;
    for (int number : read.offset.atoms()) {
        const Atom &atom = evolution.atom(number);
        if (!atom.from_data)
            continue;
        if (index || atom.kind != Atom::unknown || !atom.value || atom.value->op != Op::load ||
            !is_integer(atom.value->type))
            return nullptr;
        index = atom.value;
    }
    return index;
}

Value *find_value(Region &region, int id)
{
    for (Value *value : region.function.values())
        if (value->id == id)
            return value;
    return nullptr;
}

// Leaves only what computes the index, and makes its least and greatest values the results.
bool make_survey(Region &region, int id, const tree *limits)
{
    Function &function = region.function;
    Value *index = find_value(region, id);
    if (!index || any_of(region.function.loops,
                         [](Loop *loop) { return !loop->test || loop->has_other_exits; }))
        return false;
    Slice slice = slice_for(region, {index});
    for (const Access &read : region.accesses)
        if (slice.count(read.value->id) && any_of(region.accesses, [&](const Access &write) {
                return write.writes() && may_alias(read, write);
            }))
            return false;
    for (int k = 0; k < 2; k++) {
        Value *local = function.make(Op::local, ptr_type_node);
        local->size = index->size;
        local->name = k ? "the greatest index" : "the least index";
        Inserter start(function, function.entry, index->location),
            end(function, function.exit, index->location), at = Inserter::after(function, index);
        start.store(local, function.constant(k ? TYPE_MIN_VALUE(index->type)
                                               : TYPE_MAX_VALUE(index->type)));
        at.store(local, at.binary(k ? MAX_EXPR : MIN_EXPR, at.load(local, index->type), index));
        end.add(Op::output, NULL_TREE, {end.load(local, index->type)})->node = limits[k];
        for (const Value *value : function.values())
            if (value->id > local->id)
                slice.insert(value->id);
    }
    keep_only(region, slice);
    return true;
}

// index => MIN(MAX(index, least), greatest), which changes nothing but what can be proved.
bool confine(Region &region, int id, const tree *limits)
{
    Function &function = region.function;
    Value *index = find_value(region, id);
    vector<Value *> users = find_users(function)[index];
    Inserter at = Inserter::after(function, index);
    Value *raised = at.binary(MAX_EXPR, index, function.input(limits[0]));
    Value *confined = at.binary(MIN_EXPR, raised, function.input(limits[1]));
    for (Value *user : users)
        std::replace(user->args.begin(), user->args.end(), index, confined);
    region.reanalyse();
    return true;
}

} // namespace

std::unique_ptr<Region> add_survey(std::unique_ptr<Region> &region, const RegionMaker &make)
{
    if (region->required.has_calls) // which may write the indices
        return nullptr;
    for (const auto &[write, read] : region->required.disjoint) {
        Value *index = index_of_gather(region->evolution, read);
        if (!index || read.writes() || region->given_bound || object_of(read.base) ||
            object_of(write.base) || !region->evolution.is_fixed(read.start) ||
            TYPE_PRECISION(index->type) > 32)
            continue;
        tree limits[2];
        for (tree &limit : limits) {
            TREE_ADDRESSABLE(limit = create_tmp_var(index->type, "offload_limit")) = 1;
            mark_as_ours(limit);
        }
        auto survey = make([&](Region &made) { return make_survey(made, index->id, limits); });
        auto confined =
            survey ? make([&](Region &made) { return confine(made, index->id, limits); }) : nullptr;
        if (!confined)
            return nullptr;
        region = std::move(confined);
        return survey;
    }
    return nullptr;
}

} // namespace offload
