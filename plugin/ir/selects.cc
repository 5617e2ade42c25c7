// Afterwards a loop's test is one comparison again, and a maximum chooses between values.
//
//     *(c ? p : q)                          =>    c ? *p : *q
//     !(a == b)                             =>    a != b
//     (a != b ? a < b ? -1 : 1 : 0) < 0     =>    a < b
#include "ir/selects.h"

#include "ir/alias.h"
#include "ir/graph.h"
#include "ir/inserter.h"

namespace offload {
namespace {

// ---- Loads ----

class LoadSplitter {
public:
    explicit LoadSplitter(Function &function) : function(function) {}

    // To be called for each value, in order.
    bool visit(Value *value)
    {
        if (value->op != Op::load && value->op != Op::store)
            return false;
        bool splits = value->op == Op::load && value->args[0]->op == Op::select &&
                      is_safe(value->args[0], value);
        if (splits)
            value->replacement = load_from(value->args[0], value);
        else
            accesses[value->args[0]].push_back(value);
        return splits;
    }

private:
    Function &function;
    std::map<const Value *, vector<Value *>> accesses; // by address

    // Only reading again what the iteration has read adds no fault and no dependence.
    const Value *earlier_access(Value *address, const Value *load)
    {
        for (const Value *earlier : accesses[address])
            if (earlier->size == load->size && dominates(earlier->block, load->block))
                return earlier;
        return nullptr;
    }

    bool is_safe(Value *address, const Value *load, int depth = 0)
    {
        enum { DEEPEST = 4 };
        if (address->op != Op::select)
            return earlier_access(address, load);
        return depth < DEEPEST && is_safe(address->args[1], load, depth + 1) &&
               is_safe(address->args[2], load, depth + 1);
    }

    Value *load_from(Value *address, Value *load)
    {
        Inserter before(function, load);
        if (address->op == Op::select)
            return before.add(Op::select, load->type,
                              {address->args[0], load_from(address->args[1], load),
                               load_from(address->args[2], load)});
        const Value *earlier = earlier_access(address, load);
        Value *part = before.load(address, load->type);
        part->align = earlier->align;
        part->name = earlier->name;
        part->alias = earlier->alias == load->alias ? load->alias : 0;
        part->node = earlier->alias == load->alias ? load->node : NULL_TREE;
        return part;
    }
};

// ---- Comparisons ----

bool compares_exactly(const Value *value)
{
    return value->op == Op::compare &&
           (is_integer(value->args[0]->type) || is_pointer(value->args[0]->type));
}

bool holds(tree_code relation, int64_t a, int64_t b)
{
    return relation == LT_EXPR   ? a < b
           : relation == LE_EXPR ? a <= b
           : relation == GT_EXPR ? a > b
           : relation == GE_EXPR ? a >= b
                                 : (a == b) == (relation == EQ_EXPR);
}

// What the value is if the operands of `test` compare as `order` does with 0.
std::optional<int64_t> outcome(const Value *value, const Value *test, int order, int depth = 0)
{
    enum { DEEPEST = 2 };
    if (value->op != Op::select)
        return as_integer(value);
    const Value *choice = value->args[0];
    if (depth == DEEPEST || !compares_exactly(choice) || choice->args != test->args)
        return {};
    return outcome(value->args[holds(choice->code, order, 0) ? 1 : 2], test, order, depth + 1);
}

void become(Value *value, tree_code relation, const Value *test)
{
    value->op = Op::compare;
    value->code = relation;
    value->args = test->args;
}

bool merge_comparisons(Value *value)
{
    if (value->is(Op::unary, BIT_NOT_EXPR) && compares_exactly(value->args[0])) {
        become(value, invert_tree_comparison(value->args[0]->code, false), value->args[0]);
        return true;
    }
    if (!compares_exactly(value) || value->args[0]->op != Op::select ||
        TYPE_UNSIGNED(value->args[0]->type) || !as_integer(value->args[1]))
        return false;
    const Value *test = value->args[0]->args[0];
    unsigned truths = 0; // bits for less, equal and greater
    for (int order : {-1, 0, 1}) {
        auto result = outcome(value->args[0], test, order);
        if (!result)
            return false;
        truths |= holds(value->code, *result, *as_integer(value->args[1])) << (order + 1);
    }
    static const tree_code relations[] = {ERROR_MARK, LT_EXPR, EQ_EXPR, LE_EXPR,
                                          GT_EXPR,    NE_EXPR, GE_EXPR, ERROR_MARK};
    if (relations[truths] != ERROR_MARK)
        become(value, relations[truths], test);
    return relations[truths] != ERROR_MARK;
}

} // namespace

bool simplify_selects(Function &function)
{
    LoadSplitter splitter(function);
    bool changed = false;
    for (Value *value : function.values())
        changed |= merge_comparisons(value) || splitter.visit(value);
    function.apply_replacements();
    return changed;
}

} // namespace offload
