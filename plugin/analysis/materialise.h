// Computes a polynomial, or a value of the loop, at another place.
#ifndef OFFLOAD_MATERIALISE_H
#define OFFLOAD_MATERIALISE_H

#include "analysis/scalar_evolution.h"
#include "ir/inserter.h"

namespace offload {

// Whether it is fixed, and made of what the IR can compute.
bool can_materialise(const ScalarEvolution &evolution, const Poly &poly);

// As a signed 64-bit value.  Its loads are made afresh, so they must be safe at that place.
Value *materialise(const ScalarEvolution &evolution, const Inserter &at, const Poly &poly);

// Whether any iteration can compute the value at the start of the loop's body, and that.
bool can_recompute(ScalarEvolution &evolution, const Loop *loop, Value *value);
Value *recompute(Function &function, const Loop *loop, const Inserter &at, Value *value);

inline tree wide_type()
{
    return scalar_type(long_integer_type_node);
}

} // namespace offload

#endif
