// What can be said about two addresses from the IR alone.
#ifndef OFFLOAD_ALIAS_H
#define OFFLOAD_ALIAS_H

#include "ir/ir.h"

namespace offload {

// An address as a base plus an offset in [least, most].
struct Place {
    Value *base;
    int64_t least, most;

    bool is_fixed() const { return least == most; }
};

Place place_of(Value *address);

// Whether two bases are sure to be different objects.
bool are_distinct_objects(const Value *a, const Value *b);

// Whether two loads or stores go to different members of the same type of struct.
bool are_distinct_members(const Value *a, const Value *b);

// Whether the bytes of a load and of a store with the same base may overlap.
bool offsets_may_overlap(Value *load, Value *store);

// Whether executing `writer` may change what `load` reads.
bool may_clobber(Value *writer, Value *load);

// The same, where the two may run in different trips of a loop, and so with different bases.
bool may_clobber_in_any_trip(Value *writer, Value *load);

// Whether it would make a difference to run this where its value is not wanted.
bool has_visible_effect(const Value *value);

} // namespace offload

#endif
