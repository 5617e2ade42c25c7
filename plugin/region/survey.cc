// Bounds an index that comes from data, so that a check can tell x[col[k]] from a y that shares its
// allocation.  A slice of the loop finds the index's range, and leaves it in two host variables.
#include "emit/runtime.h"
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

// Puts a new value into a block, after `earlier` or else at the end.
Value *insert(Block *block, const Value *earlier, Value *value)
{
    value->block = block;
    auto at = std::find(block->values.begin(), block->values.end(), earlier);
    block->values.insert(at + (at != block->values.end()), value);
    return value;
}

Value *add_extremum(Function &function, tree_code code, Value *earlier, Value *a, Value *b)
{
    Value *value = function.make(Op::binary, a->type, {a, b});
    value->code = code;
    return insert(earlier->block, earlier, value);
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
        auto add = [&](Block *block, Value *earlier, Op op, tree type, vector<Value *> args) {
            Value *value = insert(block, earlier, function.make(op, type, args));
            value->size = local->size;
            slice.insert(value->id);
            return value;
        };
        tree start = k ? TYPE_MIN_VALUE(index->type) : TYPE_MAX_VALUE(index->type);
        add(function.entry, nullptr, Op::store, NULL_TREE, {local, function.constant(start)});
        Value *before = add(index->block, index, Op::load, index->type, {local});
        Value *after = add_extremum(function, k ? MAX_EXPR : MIN_EXPR, before, before, index);
        slice.insert(after->id);
        add(index->block, after, Op::store, NULL_TREE, {local, after});
        add(function.exit, nullptr, Op::output, NULL_TREE,
            {add(function.exit, nullptr, Op::load, index->type, {local})})
            ->node = limits[k];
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
    Value *raised = add_extremum(function, MAX_EXPR, index, index, function.input(limits[0]));
    Value *confined = add_extremum(function, MIN_EXPR, raised, raised, function.input(limits[1]));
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
