// Adds values to a function that has already been lifted.
#ifndef OFFLOAD_INSERTER_H
#define OFFLOAD_INSERTER_H

#include "ir/ir.h"

namespace offload {

class Inserter {
public:
    // Values go at the end of the block, or just before another.
    Inserter(Function &function, Block *block, location_t location)
        : function(function), block(block), location(location)
    {
    }
    Inserter(Function &function, Value *next)
        : function(function), block(next->block), next(next), location(next->location)
    {
    }

    static Inserter after(Function &function, Value *earlier)
    {
        if (earlier->op == Op::phi)
            return at_start(function, earlier->block, earlier->location);
        const vector<Value *> &values = earlier->block->values;
        auto next = std::find(values.begin(), values.end(), earlier) + 1;
        return next == values.end() ? Inserter(function, earlier->block, earlier->location)
                                    : Inserter(function, *next);
    }

    // After the block's phis.
    static Inserter at_start(Function &function, Block *block, location_t location)
    {
        size_t phis = block->phis().size();
        Inserter at(function, block, location);
        at.next = phis < block->values.size() ? block->values[phis] : nullptr;
        return at;
    }

    Block *where() const { return block; }

    // Moves what follows this place to a new block, which takes over the successors.
    Block *split() const
    {
        Block *rest = function.add_block();
        auto first = std::find(block->values.begin(), block->values.end(), next);
        rest->values.assign(first, block->values.end());
        block->values.erase(first, block->values.end());
        for (Value *moved : rest->values)
            moved->block = rest;
        rest->test = std::exchange(block->test, nullptr);
        rest->successors = std::exchange(block->successors, {});
        for (Block *successor : rest->successors)
            successor->predecessors[successor->index_of(block)] = rest;
        return rest;
    }

    Value *insert(Value *value) const
    {
        value->block = block;
        block->values.insert(std::find(block->values.begin(), block->values.end(), next), value);
        return value;
    }

    Value *add(Op op, tree type, vector<Value *> args, tree_code code = ERROR_MARK) const
    {
        Value *value = function.make(op, type, std::move(args));
        value->code = code;
        value->location = location;
        return insert(value);
    }

    Value *binary(tree_code code, Value *a, Value *b) const
    {
        return add(Op::binary, a->type, {a, b}, code);
    }

    Value *compare(tree_code code, Value *a, Value *b) const
    {
        return add(Op::compare, bool_type(), {a, b}, code);
    }

    Value *convert(Value *value, tree type) const
    {
        return value->type == type ? value : add(Op::convert, type, {value});
    }

    Value *size(int64_t bytes) const { return function.integer(size_type(), bytes); }

    Value *offset(Value *address, int64_t bytes) const
    {
        return binary(POINTER_PLUS_EXPR, address, size(bytes));
    }

    // These two may alias anything, and assume no alignment.
    Value *load(Value *address, tree type) const
    {
        Value *value = add(Op::load, type, {address});
        value->size = int_size_in_bytes(type);
        return value;
    }

    Value *store(Value *address, Value *stored) const
    {
        Value *value = add(Op::store, NULL_TREE, {address, stored});
        value->size = int_size_in_bytes(stored->type);
        return value;
    }

private:
    Function &function;
    Block *block;
    Value *next = nullptr;
    location_t location;
};

} // namespace offload

#endif
