// How a loop uses one variable that is declared outside it and lives in memory.
#ifndef OFFLOAD_USAGE_H
#define OFFLOAD_USAGE_H

#include "analysis/nest.h"

namespace offload {

// The call that allocates it, if this is the address of a variable-length array that is declared
// before the loop; and whether only the loop uses that array.
gcall *variable_array_at(const Value *address);
bool is_unshared_variable_array(const Nest &nest, const Value *address);

// Whether it seems to matter which iteration makes the write last.  It does not if all store one
// value, under `i == 0`, or under tests of the counter alone, as in the `else` of `i > 0`.
bool may_leave_last_value(const Nest &nest, const Access &write);

// Of two accesses to one variable.
bool may_overlap(const Access &a, const Access &b);

class Usage {
public:
    // `object` is the variable's address.  The region's accesses must outlive this.
    Usage(const Nest &nest, Value *object);

    Value *object;
    vector<const Access *> accesses;
    vector<const Value *> takers; // calls and choices, through which any part may be touched
    bool escapes = false;         // its address is stored, or becomes a number

    // Whether another access may touch some of the bytes that this one does, other than as a whole.
    bool has_neighbours(const Access &access) const;

    // Whether code outside the loop may read it.
    bool is_read_elsewhere() const;

private:
    const Nest &nest;
};

} // namespace offload

#endif
