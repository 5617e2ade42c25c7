// Folding, value numbering, branch flattening and dead code removal, repeated until none helps.
#include "ir/simplify.h"

#include "ir/alias.h"
#include "ir/common_subexpressions.h"
#include "ir/graph.h"
#include "ir/library.h"
#include "ir/selects.h"
#include "ir/sources.h"

namespace offload {
namespace {

enum { MAX_ROUNDS = 16, MAX_BLOCKS_BETWEEN = 200 };

Value *fold_constants(Function &function, const Value *value)
{
    if (!all_of(value->args,
                [](Value *arg) { return as_integer(arg).has_value() && is_integer(arg->type); }) ||
        !is_integer(value->type))
        return nullptr;
    tree folded = NULL_TREE;
    if (value->op == Op::convert || value->op == Op::subscript)
        folded = fold_convert(value->type, value->args[0]->node);
    else if (value->op == Op::unary)
        folded = fold_unary(value->code, value->type, value->args[0]->node);
    else if (value->op == Op::binary)
        folded = fold_binary(value->code, value->type, value->args[0]->node, value->args[1]->node);
    else if (value->op == Op::compare)
        folded =
            fold_binary(value->code, boolean_type_node, value->args[0]->node, value->args[1]->node);
    return folded && TREE_CODE(folded) == INTEGER_CST ? function.constant(folded) : nullptr;
}

Value *fold_phi(Function &function, Value *phi)
{
    Value *only = nullptr;
    for (Value *arg : phi->args) {
        if (arg != phi && only && arg != only)
            return nullptr;
        only = arg == phi ? only : arg;
    }
    return only ? only : function.undefined(phi->type);
}

// A conversion that loses nothing.
bool is_widening(const Value *value)
{
    if (value->op != Op::convert)
        return false;
    tree from = value->args[0]->type;
    return is_real(from) == is_real(value->type) &&
           TYPE_PRECISION(value->type) >= TYPE_PRECISION(from);
}

// An existing value that is equal to this one, or null.
Value *fold(Function &function, Value *value)
{
    if (value->op == Op::phi)
        return fold_phi(function, value);
    if (value->args.empty())
        return nullptr;
    Value *a = value->args[0], *b = value->args.back();
    if (Value *constant = fold_constants(function, value))
        return constant;
    auto is_function = [](const Value *pointer) {
        tree object = object_of(pointer);
        return object && TREE_CODE(object) == FUNCTION_DECL && has_body(object);
    };
    if (value->is(Op::compare, EQ_EXPR) && is_function(a) && is_function(b))
        return function.integer(bool_type(), a == b);
    // An allocation that fails does not return.
    if ((value->is(Op::compare, EQ_EXPR) || value->is(Op::compare, NE_EXPR)) &&
        as_integer(b) == 0 && a->is(Op::binary, POINTER_PLUS_EXPR) && manages_heap(a->args[1]))
        return function.integer(bool_type(), value->code == NE_EXPR);
    if (value->op == Op::convert && is_widening(a) && a->args[0]->type == value->type)
        return a->args[0];
    if (value->op == Op::select && (as_integer(a) || value->args[1] == b))
        return as_integer(a) == 0 ? b : value->args[1];
    if (value->is(Op::compare, NE_EXPR) && as_integer(b) == 0) {
        Value *flag = is_widening(a) ? a->args[0] : a;
        return flag->type == bool_type() ? flag : nullptr;
    }
    if (value->op == Op::unary && a->is(Op::binary, COMPLEX_EXPR) && !is_complex(value->type))
        return a->args[value->code == IMAGPART_EXPR];
    bool adds =
        value->code == PLUS_EXPR || value->code == MINUS_EXPR || value->code == POINTER_PLUS_EXPR;
    if (value->op == Op::binary && as_integer(b) &&
        (adds ? as_integer(b) == 0 : value->code == MULT_EXPR && as_integer(b) == 1))
        return a;
    return nullptr;
}

bool is_pure(const Value *value)
{
    return (value->op >= Op::unary && value->op <= Op::subscript) ||
           (value->op == Op::library && value->library->effects.empty());
}

// The last of the values, which are in their blocks' order, whose block dominates this one.
Value *last_dominating(const vector<Value *> &values, const Block *block)
{
    for (auto at = values.rbegin(); at != values.rend(); ++at) {
        while (block && block->order > (*at)->block->order)
            block = block->dominator;
        if (block == (*at)->block)
            return *at;
    }
    return nullptr;
}

class Numbering {
public:
    explicit Numbering(const Function &function) : function(function), users(find_users(function))
    {
    }

    // An earlier value that is sure to equal this one, or null.
    Value *find(Value *value)
    {
        if (value->op == Op::load || value->op == Op::store)
            return find_in_memory(value);
        if (!is_pure(value))
            return nullptr;
        vector<Value *> &equals = computed[{value->op, value->code, value->type, value->library,
                                            value->size, value->args}];
        if (Value *earlier = last_dominating(equals, value->block))
            return earlier;
        equals.push_back(value);
        return nullptr;
    }

private:
    const Function &function;
    Users users;
    std::map<std::tuple<Op, tree_code, tree, const LibraryFunction *, int64_t, vector<Value *>>,
             vector<Value *>>
        computed;
    std::map<Value *, vector<Value *>> accesses; // by address

    // Whether the store ends one update of a place and the load begins the next.  They stay apart,
    // so that each can be atomic.
    bool parts_updates(const Value *store, Value *load) const
    {
        auto is_access = [&](const Value *value, Op op) {
            return value->op == op && value->size == load->size &&
                   are_equivalent(function, value->args[0], load->args[0], load->block);
        };
        return store->op == Op::store && place_of(load->args[0]).base->op != Op::local &&
               any_of(sources_in_iteration(store->args[1], store),
                      [&](const Value *source) { return is_access(source, Op::load); }) &&
               any_of(dependents(users, {load}),
                      [&](Value *user) { return user != store && is_access(user, Op::store); });
    }

    Value *find_in_memory(Value *access)
    {
        vector<Value *> &earlier = accesses[access->args[0]];
        if (Value *last =
                access->op == Op::load ? last_dominating(earlier, access->block) : nullptr) {
            Value *held = last->op == Op::load ? last : last->args[1];
            auto clobbers = [&](Value *other) { return may_clobber(other, access); };
            if (held->type == access->type &&
                !any_between(last, access, clobbers, MAX_BLOCKS_BETWEEN) &&
                !parts_updates(last, access))
                return held;
        }
        earlier.push_back(access);
        return nullptr;
    }
};

bool number_values(Function &function)
{
    Numbering numbering(function);
    bool changed = false;
    for (Value *value : function.values()) {
        for (Value *&arg : value->args)
            arg = resolved(arg->library && arg->library->effect(0) == 'S'
                               ? arg->args[0]
                               : arg); // strcpy returns that
        if (!(value->replacement = fold(function, value)))
            value->replacement = numbering.find(value);
        changed |= value->replacement != nullptr;
    }
    function.apply_replacements();
    return changed;
}

// `const int n = 8; float a[n];` is a variable-length array in C.
bool fix_array_lengths(Function &function)
{
    bool changed = false;
    for (Block *block : function.blocks)
        erase_if(block->values, [&](Value *value) {
            auto bytes =
                value->library == reserve_function() ? as_integer(value->args[0]) : std::nullopt;
            if (!(bytes > 0) || *bytes > value->args[1]->size)
                return false;
            value->args[1]->size = *bytes;
            return changed = true;
        });
    return changed;
}

// What GCC leaves of `a[j] += 0`.
bool stores_what_is_there(Value *store)
{
    Value *load = store->op == Op::store ? store->args[1] : nullptr;
    return load && load->op == Op::load && load->args[0] == store->args[0] &&
           load->block == store->block &&
           !any_between(load, store, [&](Value *other) { return may_clobber(other, load); });
}

bool remove_dead_values(Function &function)
{
    std::set<const Value *> live;
    vector<Value *> waiting;
    for (Block *block : function.blocks) {
        std::copy_if(
            block->values.begin(), block->values.end(), back_inserter(waiting),
            [](Value *value) { return has_effect(value) && !stores_what_is_there(value); });
        if (block->test)
            waiting.push_back(block->test);
    }
    while (!waiting.empty()) {
        Value *value = waiting.back();
        waiting.pop_back();
        if (live.insert(value).second)
            waiting.insert(waiting.end(), value->args.begin(), value->args.end());
    }
    size_t before = function.values().size();
    for (Block *block : function.blocks)
        erase_if(block->values, [&](Value *value) { return !live.count(value); });
    return function.values().size() != before;
}

// Whether it is cheap, and safe where it was not meant to run.
bool can_speculate(const Value *value)
{
    return value->op == Op::convert || value->op == Op::select || value->op == Op::compare ||
           (value->op == Op::unary && !is_integer(value->type));
}

// if (c) x = a; else x = b;  =>  x = c ? a : b;
bool flatten_branch(Function &function, Block *block)
{
    auto is_bare = [](const Block *arm) {
        return arm->predecessors.size() == 1 && arm->successors.size() == 1 &&
               all_of(arm->values, can_speculate);
    };
    if (!block->test || !all_of(block->successors, is_bare))
        return false;
    Block *yes = block->successors[0], *no = block->successors[1], *join = yes->successors[0];
    if (join != no->successors[0] || join->order <= block->order)
        return false;
    for (Block *arm : {yes, no})
        for (Value *value : std::exchange(arm->values, {})) {
            value->block = block;
            block->values.push_back(value);
        }
    for (Value *phi : join->phis()) {
        Value *&chosen = phi->args[join->index_of(yes)];
        chosen = function.make(Op::select, phi->type,
                               {block->test, chosen, phi->args[join->index_of(no)]});
        chosen->block = block;
        chosen->location = block->test->location;
        block->values.push_back(chosen);
    }
    disconnect(no, join);
    disconnect(block, no);
    return true;
}

// Appends a block's only successor, if it is that one's only predecessor.
bool absorb_successor(Function &function, Block *block)
{
    Block *next = block->successors.size() == 1 ? block->successors[0] : nullptr;
    if (!next || next->predecessors.size() != 1 || next == function.exit || next == block ||
        !next->phis().empty() || next->source)
        return false;
    for (Value *value : std::exchange(next->values, {})) {
        value->block = block;
        block->values.push_back(value);
    }
    block->test = next->test;
    block->successors = std::exchange(next->successors, {});
    next->test = nullptr;
    for (Block *after : block->successors)
        after->predecessors[after->index_of(next)] = block;
    return true;
}

bool simplify_graph(Function &function)
{
    bool changed = false;
    for (Block *block : function.blocks) {
        if (block->test && as_integer(block->test)) {
            disconnect(block, block->successors[as_integer(block->test) != 0]);
            changed = true;
        }
        changed |= flatten_branch(function, block);
        while (absorb_successor(function, block))
            changed = true;
    }
    analyse_graph(function);
    return changed;
}

} // namespace

void simplify(Function &function)
{
    bool changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = scalarize(function);
        changed |= number_values(function);
        changed |= fix_array_lengths(function);
        changed |= merge_common_subexpressions(function);
        changed |= simplify_selects(function);
        changed |= remove_dead_values(function);
        changed |= simplify_graph(function);
    }
}

} // namespace offload
