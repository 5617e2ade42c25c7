// Every way in which a function touches memory.
#ifndef OFFLOAD_ACCESSES_H
#define OFFLOAD_ACCESSES_H

#include "analysis/scalar_evolution.h"

namespace offload {

// `width` bytes at base + offset.
struct Access {
    Value *value; // what makes it
    Value *address;
    Value *base; // a local, or where a pointer enters: an input, a load, a phi and so on
    Poly start;  // the base
    Poly offset, width;
    unsigned
        flags; // offload_access_flags: read, write, pointers; update if it is atomic as written
    string name;

    bool reads() const { return flags & OFFLOAD_READ; }
    bool writes() const { return flags & OFFLOAD_WRITE; }
    bool is_local() const { return base->op == Op::local; }
    Block *block() const { return value->block; }
};

vector<Access> find_accesses(Function &function, ScalarEvolution &evolution);

// The access of `width` bytes that `value` makes through one of its arguments.
Access describe_access(ScalarEvolution &evolution, Value *value, Value *address, const Poly &width,
                       unsigned flags);

// A power of two that divides the address and the width.
int granule_of(const Access &access);

// False if the types or the objects show that they never touch the same byte.
bool may_alias(const Access &a, const Access &b);

// Whether, in every iteration of `loop` and of the loops between, one of the blocks runs; and those
// loops have bounds that are known beforehand.  The blocks are in the same innermost loop.
bool is_certain(ScalarEvolution &evolution, const Loop *loop, const vector<const Block *> &blocks);

// An array's name as the source has it, as near as can be told.
string name_of_pointer(const Value *pointer);

} // namespace offload

#endif
